"""The script that runs in every frame, and the way to call it."""

import json
from functools import cache
from importlib.resources import files
from typing import Any, cast

from playwright.async_api import ElementHandle, Frame

from agent.errors import ActionError

_PARTS = (
    "dom",
    *("activity/jobs", "activity/roots", "activity/sources", "activity/messages", "activity/settle"),
    "elements/sheets",
    *("elements/listeners", "elements/visibility", "elements/roles", "elements/names", "elements/states"),
    "elements/clickables",
    *("tree/compact", "tree/labels", "tree/nodes", "tree/reader", "tree/ids"),
    *("actions", "main"),
)


@cache
def page_script() -> str:
    """All the parts in one scope, of which the page sees only `__forelook`."""
    body = "\n".join((files(__name__) / f"{part}.js").read_text(encoding="utf-8") for part in _PARTS)
    return f"(() => {{\nif (window.__forelook) return;\n{body}\n}})();"


async def call(frame: Frame, command: str, *values: object) -> Any:
    """Runs one of the commands in `main.js`. Raises ActionError if it refuses."""
    expression = f"window.__forelook?.run(...{json.dumps([command, *values])})"
    reply = await frame.evaluate(expression)
    if reply is None:  # A document that Chromium made itself, or a popup's first.
        reply = await frame.evaluate(page_script() + expression)
    if "refusal" in reply:
        raise ActionError(reply["refusal"])
    return reply["value"]


async def element(frame: Frame, bid: str) -> ElementHandle:
    handle = await frame.evaluate_handle("id => __forelook.elementFor(id)", bid)
    return cast(ElementHandle, handle)


async def mark_frame(frame: Frame, key: str) -> None:
    """Makes the parent's snapshots give `key` for the element that holds `frame`."""
    holder = await frame.frame_element()
    await holder.evaluate("(element, key) => __forelook.markFrame(element, key)", key)
    await holder.dispose()

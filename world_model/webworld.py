"""WebWorld (Xiao et al.) as the world model. It writes the whole next page, which is reduced to a change."""

import json
import re
from collections.abc import Sequence
from dataclasses import fields
from difflib import SequenceMatcher
from pathlib import Path

from agent.actions import Action, NewTab, Press
from agent.errors import ModelError, SetupError
from agent.models.client import Model
from agent.models.messages import Message, Request
from agent.page.axtree import parse_tree, render_full
from agent.page.wording import without_ids
from agent.prompts import template
from agent.prompts.context import ask
from agent.prompts.replies import without_thinking
from agent.situation import Situation
from world_model.effects import effect_of, foregone

_SYSTEM = (
    "You simulate a web browser. Given a page and an action, write the whole page as it would be afterwards, "
    "in the same format, and nothing else."
)
_QUESTION = template("Initial Page State:\n{{ page }}\n\nFirst Action: '{{ call }}'\n\nNext Page State:")
_MAX_TOKENS = 4096
_ROOT = re.compile(r"^RootWebArea.*", re.MULTILINE | re.DOTALL)


class WebWorld:
    """`system_file` holds a system message to use in place of ours, such as the one on the model's card."""

    def __init__(self, model: Model, system_file: Path | None = None) -> None:
        self._model = model
        self._system = _read(system_file) if system_file else _SYSTEM
        self._limit = model.settings.max_tokens or _MAX_TOKENS

    async def predict(self, situation: Situation, action: Action) -> str:
        if known := foregone(action):
            return known
        shown = ""

        def request_for(budget: int) -> Request:
            nonlocal shown
            # The reply needs room to write the page again, with whatever is new.
            budget = min(budget, self._limit * 3 // 4)
            focus, keep = situation.describe(action), [action.element] if action.element else []
            shown = render_full(situation.page, budget, focus, urls=True, root=True, keep=keep)
            question = _QUESTION.render(page=shown, call=_call(action))
            messages = [Message("system", self._system), Message("user", question)]
            return Request(messages, max_tokens=self._limit, seed=situation.seed)

        completion = await ask(self._model, situation, request_for)
        reply = _ROOT.search(without_thinking(completion.texts[0]).strip())
        if reply is None:
            raise ModelError(f"The reply is not a page with a RootWebArea: {completion.texts[0][:200]!r}")
        old, new = shown.split("\n"), reply[0].split("\n")
        if (completion.usage.completion_tokens or 0) >= self._limit:
            new = new[:-1] or new
            old = _as_far_as(old, new)
        # What was shown, not the page itself: what the budget or the style left out has not gone.
        before = parse_tree("\n".join(old))
        return effect_of(before, parse_tree("\n".join(new), before.url)).text(situation.goal)


def _read(file: Path) -> str:
    try:
        return file.expanduser().read_text("utf-8-sig").strip()
    except (OSError, UnicodeDecodeError) as error:
        raise SetupError(f"system_file must name a text file in UTF-8: {error}") from None


def _call(action: Action) -> str:
    """As in `fill([19], "tea")`. WebWorld presses keys only where the focus is."""
    if isinstance(action, Press):
        return f"keyboard_press({_literal(action.key_comb)})"
    arguments = []
    for field in fields(action):
        value = getattr(action, field.name)
        if field.name == "bid":
            arguments.append(f"[{value}]")
        elif not field.kw_only:
            arguments.append(_literal(value))
        elif value != field.default:
            arguments.append(f"{field.name}={_literal(value)}")
    return f"{'tab_new' if isinstance(action, NewTab) else action.name}({', '.join(arguments)})"


def _literal(value: object) -> str:
    return str(value) if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)


def _as_far_as(shown: list[str], written: Sequence[str]) -> list[str]:
    """The part of the page that a reply had reached when it was cut off. Of the rest it says nothing."""
    old, new = ([without_ids(line) for line in lines] for lines in (shown, written))
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return shown[: max((block.a + block.size for block in blocks if block.size), default=1)]

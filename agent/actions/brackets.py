"""Reads WebArena's bracket syntax, such as `type [7] [text] [1]`."""

import re

from agent.actions.calls import build_action
from agent.actions.types import Action, Fill
from agent.errors import ActionError

# Free text may hold brackets of its own, so it runs to the one that ends its frame, or else its line.
_LINE = r"(?:(?!```|</action>)[^\n])*"
_TEXT = rf"(?:{_LINE}\n)*{_LINE}(?=\]\s*(?:```|</action>))|(?:{_LINE}\n)*?{_LINE}"
_ONE_ARGUMENT = re.compile(r"\[(?:direction=)?([^\]\n]*)\]")
_FREE_TEXT = re.compile(rf"\[({_TEXT})\]")
_ID_AND_TEXT = re.compile(rf"\[([^\]\n]*)\]\s*\[({_TEXT})\]")
_ENTER_FLAG = re.compile(r"\]\s*\[(?:press_enter_after=)?([01])$")


def read_brackets(name: str, text: str, position: int) -> tuple[Action, int]:
    """Read the arguments that start at the `[` at `position`. Also gives where the action ends."""
    takes_id_and_text = name in ("type", "fill", "select", "select_option")
    takes_text = name in ("stop", "goto", "send_msg_to_user", "report_infeasible")
    pattern = _ID_AND_TEXT if takes_id_and_text else _FREE_TEXT if takes_text else _ONE_ARGUMENT
    found = pattern.match(text, position)
    if not found:
        raise ActionError(f"The brackets after {name} are incomplete.")
    if name == "type":
        flag = _ENTER_FLAG.search(found[2])
        value = found[2][: flag.start()] if flag else found[2]
        # WebArena presses Enter unless it is told not to.
        return Fill(found[1], value, press_enter=not flag or flag[1] == "1"), found.end()
    return build_action(name, list(found.groups()), {}), found.end()

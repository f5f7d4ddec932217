"""Reads WebArena's bracket syntax, such as `type [7] [text] [1]`."""

import re

from agent.actions.calls import CALL_NAMES, build_action
from agent.actions.types import Action, Fill
from agent.errors import ActionError

# Free text may hold brackets of its own, so it runs to the one that ends its frame, or else its line.
_LINE = r"(?:(?!```|</action>)[^\n])*"
_BREAK = rf"\n(?!\s*(?:{'|'.join(CALL_NAMES)}) *\[)"
_TEXT = rf"(?:{_LINE}{_BREAK})*{_LINE}(?=\]\s*(?:```|</action>))|(?:{_LINE}\n)*?{_LINE}"
_FREE_TEXT = re.compile(rf"\[({_TEXT})\]")
_ID_AND_TEXT = re.compile(rf"\[([^\]\n]*)\]\s*\[({_TEXT})\]")
_ONE_ARGUMENT = re.compile(r"\[(?:direction=)?([^\]\n]*)\]")
_ARGUMENTS = {
    **dict.fromkeys(("type", "fill", "select", "select_option"), _ID_AND_TEXT),
    **dict.fromkeys(("stop", "goto", "send_msg_to_user", "report_infeasible"), _FREE_TEXT),
    "press": re.compile(r"\[([^\]\n]*)\](?: *\[([^\]\n]*)\])?"),
}
_ENTER_FLAG = re.compile(r"\]\s*\[(?:press_enter(?:_after)?=)?(?:(?P<on>1|true)|0|false)$", re.IGNORECASE)


def read_brackets(name: str, text: str, position: int) -> tuple[Action, int]:
    """Read the arguments that start at the `[` at `position`. Also gives where the action ends."""
    found = _ARGUMENTS.get(name, _ONE_ARGUMENT).match(text, position)
    if not found:
        raise ActionError(f"The brackets after {name} are incomplete.")
    if CALL_NAMES[name] is Fill and found.re is _ID_AND_TEXT:
        flag = _ENTER_FLAG.search(found[2])
        value = found[2][: flag.start()] if flag else found[2]
        # WebArena's `type` presses Enter unless it is told not to.
        return Fill(found[1], value, press_enter=bool(flag["on"]) if flag else name == "type"), found.end()
    return build_action(name, [group for group in found.groups() if group is not None], {}), found.end()

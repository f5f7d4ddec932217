"""Reads BrowserGym-style calls such as `fill('7', "text")`. Nothing is executed."""

import re
from dataclasses import MISSING, fields
from typing import Any

from pydantic import TypeAdapter, ValidationError

from agent.actions import types
from agent.actions.types import SCREEN_HEIGHT, Action
from agent.errors import ActionError

ACTIONS: dict[str, type[Action]] = {
    kind.name: kind
    for kind in vars(types).values()
    if isinstance(kind, type) and issubclass(kind, Action) and hasattr(kind, "name")
}
CALL_NAMES = ACTIONS | {
    "keyboard_press": types.Press,
    "type": types.Fill,
    "clear": types.Fill,
    "select": types.SelectOption,
    "close_tab": types.TabClose,
    "stop": types.Answer,
}
_VALIDATORS = {kind: TypeAdapter(kind) for kind in ACTIONS.values()}
_KEYWORD_ALIASES = {
    "bid": ("id", "element", "element_id"),
    "value": ("text", "content"),
    "text": ("reason", "message", "answer"),
    "options": ("option", "value"),
    "key_comb": ("key", "keys"),
}
# BrowserGym's fill needs this to send real key events. Ours decides for itself.
_IGNORED_KEYWORD = "enable_autocomplete_menu"
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}

# A quote ends a string only where an argument can end, so that an unescaped apostrophe stays text.
_END = r"""(?=\s*(?:,\s*)?[)\]]|\s*,\s*(?:['"\[\d-]|\w+\s*=|True|False))"""
_STRING = re.compile(rf"""(?P<quote>'''|\"\"\"|['"])(?P<body>(?:\\.|[^\\])*?)(?P=quote){_END}""", re.DOTALL)
_BARE = re.compile(r"""[^\s,()\[\]'"](?:[^,()\[\]'"\n]*[^\s,()\[\]'"])?""")
_KEYWORD = re.compile(r"(\w+)\s*=\s*")
_GAP = re.compile(r"[\s,]*")
_ESCAPE = re.compile(
    r"""\\(?:[\\'"nrt]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})"""
)

Value = str | list[str]


def read_call(name: str, text: str, position: int) -> tuple[Action, int]:
    """Read the arguments that start after a `(` at `position`. Also gives where the call ends."""
    positional: list[Value] = []
    keywords: dict[str, Value] = {}
    while not text.startswith(")", position := _skip_gap(text, position)):
        if keyword := _KEYWORD.match(text, position):
            keywords[keyword[1]], position = _read_value(text, keyword.end())
        else:
            value, position = _read_value(text, position)
            positional.append(value)
    return build_action(name, positional, keywords), position + 1


def build_action(name: str, positional: list[Value], keywords: dict[str, Value]) -> Action:
    kind = CALL_NAMES[name]
    if name == "clear":
        keywords = keywords | {"value": ""}
    if kind is types.Scroll:
        positional, keywords = _scroll_arguments(positional, keywords)
    if kind is types.Press and len(positional) == 1 and not keywords:
        positional, keywords = [], {"key_comb": positional[0]}
    names = [field.name for field in fields(kind)]
    if len(positional) > len(names):
        raise ActionError(f"Too many arguments. Write {_signature(kind)}.")
    arguments: dict[str, Any] = dict(zip(names, positional, strict=False))
    for keyword, value in keywords.items():
        if keyword != _IGNORED_KEYWORD:
            arguments[_field_for(keyword, names, kind)] = value
    try:
        return _VALIDATORS[kind].validate_python(_normalised(kind, arguments))
    except ValidationError as error:
        wrong = error.errors()[0]["loc"][0]
        raise ActionError(f"The argument {wrong} is missing or wrong. Write {_signature(kind)}.") from None


def _skip_gap(text: str, position: int) -> int:
    return gap.end() if (gap := _GAP.match(text, position)) else position


def _read_value(text: str, position: int) -> tuple[Value, int]:
    if not text.startswith("[", position):
        return _read_scalar(text, position)
    items = []
    position += 1
    while not text.startswith("]", position := _skip_gap(text, position)):
        item, position = _read_scalar(text, position)
        items.append(item)
    return items, position + 1


def _read_scalar(text: str, position: int) -> tuple[str, int]:
    if string := _STRING.match(text, position):
        decoded = _ESCAPE.sub(lambda escape: escape[0].encode().decode("unicode_escape"), string["body"])
        # Joins the surrogate pairs that JSON-minded models write for emoji.
        return decoded.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), string.end()
    if bare := _BARE.match(text, position):
        return bare[0].strip("“”‘’"), bare.end()
    raise ActionError("The call has an unclosed quote or bracket.")


def _scroll_arguments(
    positional: list[Value], keywords: dict[str, Value]
) -> tuple[list[Value], dict[str, Value]]:
    given = [*positional, *keywords.values()]
    if len(given) == 1 and (direction := _DIRECTIONS.get(str(given[0]).lower())):
        return [str(sign * SCREEN_HEIGHT) for sign in direction], {}
    if keywords and not positional:
        return [], {"delta_x": "0", "delta_y": "0", **keywords}
    return positional, keywords


def _field_for(keyword: str, names: list[str], kind: type[Action]) -> str:
    for name in names:
        if keyword == name or keyword in _KEYWORD_ALIASES.get(name, ()):
            return name
    raise ActionError(f"There is no argument {keyword}. Write {_signature(kind)}.")


def _normalised(kind: type[Action], arguments: dict[str, Any]) -> dict[str, Any]:
    bid = arguments.get("bid")
    if isinstance(bid, list) and len(bid) == 1:
        bid = bid[0]
    if isinstance(bid, str):
        arguments["bid"] = bid.strip("[] ")
    if kind is types.Press:
        arguments["bid"] = None if bid in (None, "None") else arguments["bid"]
    for name in arguments.keys() & {"delta_x", "delta_y", "wait_ms"}:
        arguments[name] = str(arguments[name]).partition(".")[0]
    for name in ("options", "modifiers"):
        if isinstance(arguments.get(name), str):
            arguments[name] = [arguments[name]]
    return arguments


def _signature(kind: type[Action]) -> str:
    return f"{kind.name}({', '.join(field.name for field in fields(kind) if field.default is MISSING)})"

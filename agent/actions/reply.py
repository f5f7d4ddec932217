"""Finds the action in a model's reply, among its reasoning, fences and false starts."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from agent.actions.brackets import read_brackets
from agent.actions.calls import ACTIONS, CALL_NAMES, build_action, read_call
from agent.actions.types import Action
from agent.errors import ActionError
from agent.prompts.replies import without_thinking

_TOKEN = re.compile(
    r"""
    (?P<open><action>) | (?P<close></action>)
    | (?P<fence>```(?:(?:python|py|text|plaintext|bash|js)?\n)?\s*|`)?
      \b(?P<name>[a-z_]+) (?: (?P<gap>[ ]*) (?P<opener>[(\[]) | (?=\s*(?:`|</action>|\Z)) )
    | "action"\s*:\s*(?P<json>"(?:[^"\\]|\\.)*")
    """,
    re.VERBOSE | re.IGNORECASE,
)
_IN_PROSE, _FENCED, _IN_JSON, _AFTER_STRAY_TAG, _TAGGED = range(5)
_HOW = "End it with one call, as in <action>click('12')</action>."


@dataclass(frozen=True)
class Reply:
    action: Action
    reasoning: str


@dataclass(frozen=True)
class _Mention:
    emphasis: int
    start: int
    end: int
    reading: Action | ActionError
    known: bool = True
    """Whether it has an action's name, or only looks like a call."""


def parse_reply(text: str) -> Reply:
    """The last of the most clearly marked actions. Raises `ActionError`, worded for the model."""
    text = without_thinking(text).strip()
    if not text:
        raise ActionError(f"The reply is empty, or reached max_tokens while thinking. {_HOW}")
    meant = max(_mentions(text), key=lambda mention: (mention.emphasis, mention.start), default=None)
    if meant is None or (meant.emphasis == _IN_PROSE and _cut_off_after(meant, text)):
        raise ActionError(f"The reply holds no action. {_HOW}")
    if isinstance(meant.reading, ActionError):
        raise meant.reading
    return Reply(meant.reading, text[: meant.start].strip())


@lru_cache(maxsize=4096)
def parse_action(text: str) -> Action:
    return parse_reply(f"<action>{text}</action>").action


def _mentions(text: str) -> Iterator[_Mention]:
    """Each <action> block is one mention, whatever it holds."""
    position = 0
    opened: re.Match[str] | None = None
    inside: list[_Mention] = []
    while found := _TOKEN.search(text, position):
        position = found.end()
        if found["open"]:
            opened, inside = found, []
        elif found["close"]:
            if opened and text[opened.end() : found.start()].strip(" \n.…"):
                yield _block(opened.start(), inside, _TAGGED)
            opened = None
        elif mention := _mention(text, found, tagged=opened is not None):
            # Reading moves past the arguments, so a call quoted inside them is not a mention.
            position = mention.end
            if opened:
                inside.append(mention)
            elif mention.known:
                yield mention
    if opened and inside:
        # A stop string or a token limit may have taken the closing tag.
        first = inside[0]
        is_block = not text[opened.end() : first.start].strip() and first.known
        yield _block(opened.start(), inside, _TAGGED if is_block else _AFTER_STRAY_TAG)


def _block(start: int, inside: Sequence[_Mention], emphasis: int) -> _Mention:
    first = min(inside, key=lambda mention: not mention.known, default=None)
    first = first or _Mention(emphasis, start, start, ActionError(f"The action is not a call. {_HOW}"))
    return replace(first, emphasis=emphasis, start=start)


def _mention(text: str, found: re.Match[str], tagged: bool) -> _Mention | None:
    """None for a word that only happens to stand before a bracket or at the end."""
    name = (found["name"] or "").lower()
    known = name in CALL_NAMES or bool(found["json"])
    if found["gap"] and found["opener"] == "(" and not (known and tagged):
        return None
    emphasis = _IN_JSON if found["json"] else _FENCED if found["fence"] else _IN_PROSE
    try:
        action, end = _read(text, found, name)
    except ActionError as error:
        if name and not found["opener"]:
            return None
        return _Mention(emphasis, found.start(), found.end(), error, known)
    return _Mention(emphasis, found.start(), end, action)


def _read(text: str, found: re.Match[str], name: str) -> tuple[Action, int]:
    if found["json"]:
        try:
            return parse_action(json.loads(found["json"], strict=False)), found.end()
        except json.JSONDecodeError:
            raise ActionError("The action is not a valid JSON string.") from None
    if name not in CALL_NAMES:
        raise ActionError(f"There is no action called {name}. The actions are {', '.join(ACTIONS)}.")
    if found["opener"] == "(":
        return read_call(name, text, found.end())
    if found["opener"] == "[":
        return read_brackets(name, text, found.start("opener"))
    return build_action(name, [], {}), found.end()


def _cut_off_after(mention: _Mention, text: str) -> bool:
    """A call in the middle of reasoning that never ends was not a decision."""
    starts_line = not text[: mention.start].rpartition("\n")[2].strip()
    return not starts_line and mention.end < len(text) and text[-1] not in ".!*"

"""Finds the action in a model's reply, among its reasoning, fences and false starts."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from agent.actions.brackets import read_brackets
from agent.actions.calls import ACTIONS, CALL_NAMES, build_action, read_call
from agent.actions.types import Action
from agent.errors import ActionError
from agent.prompts.replies import without_thinking

_MENTION = re.compile(
    r"""
    (?P<tag><action>\s*)? (?P<fence>```(?:(?:python|py|text|plaintext|bash|js)?\n)?\s*|`)?
    \b(?P<name>[a-z_]+) (?: (?P<call>\() | [ ]*(?P<bracket>\[) | (?P<bare>(?=\s*(?:`|</action>|\Z))) )
    | "action"\s*:\s*(?P<json>"(?:[^"\\]|\\.)*")
    """,
    re.VERBOSE | re.IGNORECASE,
)
_IN_PROSE, _FENCED, _TAGGED = range(3)


@dataclass(frozen=True)
class Reply:
    action: Action
    reasoning: str


@dataclass(frozen=True)
class _Mention:
    emphasis: int
    start: int
    reading: Action | ActionError


def parse_reply(text: str) -> Reply:
    """The last of the most clearly marked actions. Raises `ActionError`, worded for the model."""
    text = without_thinking(text)
    meant = max(_mentions(text), key=lambda mention: (mention.emphasis, mention.start), default=None)
    if meant is None:
        raise ActionError(
            "The reply holds no action. End it with one call, as in <action>click('12')</action>."
        )
    if isinstance(meant.reading, ActionError):
        raise meant.reading
    return Reply(meant.reading, text[: meant.start].strip())


def parse_action(text: str) -> Action:
    return parse_reply(f"<action>{text}").action


def _mentions(text: str) -> Iterator[_Mention]:
    position = 0
    while found := _MENTION.search(text, position):
        position = found.end()
        emphasis = _TAGGED if found["tag"] or found["json"] else _FENCED if found["fence"] else _IN_PROSE
        try:
            # Reading moves past the arguments, so a call quoted inside them is not a mention.
            action, position = _read(text, found)
        except ActionError as error:
            if emphasis == _TAGGED or (found["name"].lower() in CALL_NAMES and found["bare"] is None):
                yield _Mention(emphasis, found.start(), error)
        else:
            yield _Mention(emphasis, found.start(), action)


def _read(text: str, found: re.Match[str]) -> tuple[Action, int]:
    if found["json"]:
        try:
            return parse_action(json.loads(found["json"], strict=False)), found.end()
        except json.JSONDecodeError:
            raise ActionError("The action is not a valid JSON string.") from None
    name = found["name"].lower()
    if name not in CALL_NAMES:
        raise ActionError(f"There is no action called {name}. The actions are {', '.join(ACTIONS)}.")
    if found["call"]:
        return read_call(name, text, found.end())
    if found["bracket"]:
        return read_brackets(name, text, found.start("bracket"))
    return build_action(name, [], {}), found.end()

"""Swaps secret values and their placeholders."""

import html
import json
import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from pydantic import Field, SecretStr

from agent.errors import ActionError
from agent.settings import Settings
from harness.guard.urls import Address

HIDDEN = "[hidden]"
PLACEHOLDER = re.compile(r"\[secret:(\w+)\]", re.IGNORECASE)


class Secret(Settings):
    name: str = Field(pattern=r"^\w+$")
    value: SecretStr = Field(min_length=1)
    origin: str
    """Any URL on the one origin where the value may be typed."""

    @property
    def placeholder(self) -> str:
        return f"[secret:{self.name}]"


class Vault:
    def __init__(self, secrets: Sequence[Secret], hidden: Iterable[str] = ()) -> None:
        self._named = {secret.name.lower(): secret for secret in secrets}
        self._stand_ins = dict.fromkeys(filter(None, map(str.strip, hidden)), HIDDEN)
        self._stand_ins |= {secret.value.get_secret_value().strip(): secret.placeholder for secret in secrets}
        self._lasting = self._stand_ins

    def hide_for_now(self, values: Iterable[str]) -> None:
        """In place of the last call's values, so that a cookie renewed on each page does not pile up."""
        stand_ins = dict.fromkeys(filter(None, map(str.strip, values)), HIDDEN) | self._lasting
        if stand_ins != self._stand_ins:
            self._stand_ins = stand_ins
            vars(self).pop("_search", None)

    def __bool__(self) -> bool:
        return bool(self._stand_ins)

    def reveal(self, text: str, frame_url: str) -> str:
        """Replace placeholders by their values. Raises ActionError unless the frame is on their origin."""

        def value(match: re.Match[str]) -> str:
            secret = self._named.get(match[1].lower())
            if secret is None:
                known = ", ".join(secret.placeholder for secret in self._named.values())
                raise ActionError(f"There is no {match[0]}. The secrets are: {known}.")
            origin = Address.of(secret.origin).origin
            if Address.of(frame_url).origin != origin:
                raise ActionError(f"{secret.placeholder} can be typed only on {origin}.")
            return secret.value.get_secret_value()

        return PLACEHOLDER.sub(value, text) if self._named else text

    def conceal(self, text: str) -> str:
        """Replace values, however they are spelled, by their placeholders."""
        pattern, stand_ins = self._search
        return pattern.sub(lambda match: stand_ins[match.lastindex or 0], text)

    @cached_property
    def _search(self) -> tuple[re.Pattern[str], dict[int, str]]:
        # Placeholders stand for themselves, so that concealing twice changes nothing.
        stand_ins = {marker: marker for marker in (HIDDEN, *self._stand_ins.values())} | self._stand_ins
        values = sorted(filter(None, stand_ins), key=len, reverse=True)
        groups = "|".join(f"({_pattern(value)})" for value in values)
        starts = "|".join(dict.fromkeys(_spellings(value[0]) for value in values))
        pattern = re.compile(f"(?={starts})(?:{groups})", re.IGNORECASE)
        return pattern, {group: stand_ins[value] for group, value in enumerate(values, start=1)}


def _pattern(value: str) -> str:
    # A page may collapse or wrap the white space in a value.
    gap = "|".join([r"\s|\+|%2B", *map(_spellings, sorted(set(filter(str.isspace, value))))])
    return f"(?:{gap})+".join("".join(map(_spellings, word)) for word in value.split())


def _spellings(character: str) -> str:
    """A pattern for the character as text, URLs (encoded once or more), HTML and JSON write it."""
    if character.isascii() and character.isalnum():
        return character
    code = ord(character)
    literal = {character, html.escape(character), json.dumps(character)[1:-1], "\\" + character}
    escaped = [
        "".join(f"%(?:25)*{byte:02X}" for byte in character.encode()),
        f"&#0*{code};|&#x0*{code:X};|\\\\u{code:04X}",
    ]
    if character.isspace():
        literal.remove(character)  # `_pattern` has it, and a second way to match would backtrack.
    return f"(?:{'|'.join([*escaped, *map(re.escape, sorted(literal, key=len, reverse=True))])})"

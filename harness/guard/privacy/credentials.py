"""Finds the values in cookies and headers that would let someone else log in."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from harness.guard.privacy.redaction import LONG_WORD, is_token

SHORTEST = 10
"""Shorter cookies are mostly preferences, such as `en-US`, which pages show for good reason."""

CREDENTIAL_HEADER = re.compile(
    r"(?<!www-)auth|cookie|token|secret|key|session|login|password|[cx]srf|signature", re.IGNORECASE
)
CREDENTIAL_COOKIE = re.compile(
    r"sess|sid$|^id$|auth(?!ors?$)|token|secret|key$|jwt|passw|remember|[cx]srf|signature", re.IGNORECASE
)
PLAIN_WORDS = re.compile(r"(?:[A-Z]?[a-z]{2,}+[_./ -]?)++\d{0,4}")


def in_headers(headers: Iterable[tuple[str, str]]) -> Iterator[str]:
    for name, value in headers:
        if name.lower() == "set-cookie":
            found = [value.partition(";")[0].partition("=")[2]]
        elif name.lower() == "cookie":
            found = [cookie.partition("=")[2] for cookie in value.split(";")]
        else:
            found = value.split()[-1:] if CREDENTIAL_HEADER.search(name) else []
        yield from _long_enough(found)


def in_cookies(cookies: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    return _long_enough(cookie["value"] for cookie in cookies if _could_log_in(cookie))


def _could_log_in(cookie: Mapping[str, Any]) -> bool:
    """Not the likes of an account's name or a time zone, which pages show for good reason."""
    name, value = cookie["name"], cookie["value"]
    if any(map(is_token, LONG_WORD.findall(value))):
        return True
    if PLAIN_WORDS.fullmatch(value):
        return bool(CREDENTIAL_COOKIE.search(name)) and not name.lower().endswith(("user", "name"))
    return bool(cookie.get("httpOnly") or CREDENTIAL_COOKIE.search(name))


def in_storage_state(state: Mapping[str, Any] | str | Path | None) -> Iterator[str]:
    """`state` is what Playwright takes: the state itself, or its file."""
    stored = json.loads(Path(state).read_bytes()) if isinstance(state, str | Path) else state or {}
    yield from in_cookies(stored.get("cookies", ()))
    for origin in stored.get("origins", ()):
        yield from in_headers((item["name"], item["value"]) for item in origin.get("localStorage", ()))


def _long_enough(values: Iterable[str]) -> Iterator[str]:
    return (value.strip('"') for value in values if len(value) >= SHORTEST)

"""Finds the values in cookies and headers that would let someone else log in."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

SHORTEST = 10
"""Shorter cookies are mostly preferences, such as `en-US`, which pages show for good reason."""

CREDENTIAL_HEADER = re.compile(
    r"(?<!www-)auth|cookie|token|secret|key|session|login|password|[cx]srf|signature", re.IGNORECASE
)


def in_headers(headers: Iterable[tuple[str, str]]) -> Iterator[str]:
    for name, value in headers:
        if name.lower() == "set-cookie":
            found = [value.partition(";")[0].partition("=")[2]]
        elif name.lower() == "cookie":
            found = [cookie.partition("=")[2] for cookie in value.split(";")]
        else:
            found = value.split()[-1:] if CREDENTIAL_HEADER.search(name) else []
        yield from _long_enough(found)


def in_storage_state(state: Mapping[str, Any] | str | Path | None) -> Iterator[str]:
    """`state` is what Playwright takes: the state itself, or its file."""
    stored = json.loads(Path(state).read_bytes()) if isinstance(state, str | Path) else state or {}
    yield from _long_enough(cookie["value"] for cookie in stored.get("cookies", ()))
    for origin in stored.get("origins", ()):
        yield from in_headers((item["name"], item["value"]) for item in origin.get("localStorage", ()))


def _long_enough(values: Iterable[str]) -> Iterator[str]:
    return (value.strip('"') for value in values if len(value) >= SHORTEST)

"""A request that Chromium holds until the guard answers."""

from base64 import b64decode
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from harness.guard.urls import Address

ACTIVE_TYPES = ("Document", "XHR", "Fetch", "EventSource", "Ping", "CSPViolationReport", "Other")
"""The resource types that can navigate or write. Images, styles, scripts, fonts and media cannot."""


class Answer(NamedTuple):
    """A command of the DevTools protocol that releases a held request."""

    command: str
    parameters: Mapping[str, object]


def header_entries(headers: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in headers.items()]


@dataclass(frozen=True)
class HeldRequest:
    event: Mapping[str, Any]
    """The parameters of `Fetch.requestPaused`."""

    @property
    def url(self) -> str:
        return str(self.event["request"]["url"])

    @cached_property
    def address(self) -> Address:
        return Address.of(self.url)

    @cached_property
    def headers(self) -> dict[str, str]:
        return {name.lower(): value for name, value in self.event["request"]["headers"].items()}

    @property
    def body(self) -> bytes:
        parts = self.event["request"].get("postDataEntries", ())
        return b"".join(b64decode(part.get("bytes", "")) for part in parts)

    @property
    def is_preflight(self) -> bool:
        return "access-control-request-method" in self.headers

    @property
    def method(self) -> str:
        """For a CORS preflight, the method that it asks about, so that a refused write is not announced."""
        return self.headers.get("access-control-request-method", self.event["request"]["method"]).upper()

    @property
    def is_write(self) -> bool:
        return self.method not in ("GET", "HEAD")

    @property
    def is_navigation(self) -> bool:
        return bool(self.event["resourceType"] == "Document")

    @property
    def is_asset(self) -> bool:
        kind = self.event["resourceType"]
        return not self.is_write and (kind == "Other" or kind not in ACTIVE_TYPES)

    @property
    def is_favicon(self) -> bool:
        return self.event["resourceType"] == "Other" and self.headers.get("accept", "").startswith("image/")

    def send(self, extra_headers: Mapping[str, str]) -> Answer:
        """The extra headers apply to this hop alone."""
        changes = {"headers": header_entries({**self.headers, **extra_headers})} if extra_headers else {}
        return Answer("Fetch.continueRequest", changes)

    def fail(self) -> Answer:
        # An aborted navigation leaves the page as it was, where any other failure shows an error page.
        reason = "Aborted" if self.is_navigation else "BlockedByClient"
        return Answer("Fetch.failRequest", {"errorReason": reason})

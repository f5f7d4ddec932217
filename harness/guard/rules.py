"""What one episode's browser may do."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple, Self
from urllib.parse import unquote

from pydantic import Field, field_validator, model_validator

from agent.settings import Settings
from harness.guard.privacy.secrets import Secret
from harness.guard.urls import Address

Mode = Literal["sandbox", "shadow", "controlled", "replay"]

DEFAULT_RATE = 10.0
ONLY_READS = "this browser only reads"


class Endpoint(NamedTuple):
    """Where controlled mode lets a write go. `*` in the path stands for any text within one segment."""

    method: str | None
    """None for any."""
    address: Address

    def matches(self, method: str, address: Address) -> bool:
        wanted, given = (unquote(one.path).strip("/").split("/") for one in (self.address, address))
        return (
            self.method in (None, method)
            and self.address.origin == address.origin
            and len(wanted) == len(given)
            and all(map(fnmatchcase, given, wanted, strict=False))
        )


class Rules(Settings):
    mode: Mode = "sandbox"
    origins: Sequence[str] = ()
    """The environment's own sites. A web URL stands for its origin, and a `file:` URL for its folder."""
    endpoints: Sequence[Endpoint] = ()
    """Where writes may go in controlled mode."""
    quota: int = Field(default=0, ge=0)
    """How many such writes one episode may send."""
    rate: float = Field(default=DEFAULT_RATE, gt=0)
    """Pages and API calls a second to any one origin that we do not host."""
    hosted: bool = True
    """Whether a sandbox's sites are ours, and so free of the rate limit."""
    har: Path | None = None
    """The recording that replay mode serves."""
    record: Path | None = None
    """Where to write a recording when the episode ends."""
    read_only: bool = False
    """Whatever the mode, no write is sent, nor a GET that signs out or deletes, and no WebSocket opens."""
    secrets: Sequence[Secret] = ()
    """Values that the model may type by placeholder."""
    hidden: Sequence[str] = Field(default=(), repr=False)
    """Strings, such as site passwords, that must reach no page text."""

    @field_validator("origins")
    @classmethod
    def _reduce_to_sites(cls, urls: Sequence[str]) -> Sequence[str]:
        addresses = [Address.of(url) for url in urls]
        if not all(address.scheme for address in addresses):
            raise ValueError("each origin must be a full URL, such as https://example.com")
        return tuple(dict.fromkeys(address.site for address in addresses))

    @model_validator(mode="after")
    def _fit_the_mode(self) -> Self:
        if (self.mode == "replay") != (self.har is not None):
            raise ValueError("replay mode needs a HAR to serve, and no other mode reads one")
        if (self.mode == "controlled") != bool(self.endpoints):
            raise ValueError("controlled mode needs endpoints to allow, and no other mode reads them")
        return self

    def owns(self, address: Address) -> bool:
        if address.scheme == "file":
            folders = tuple(site for site in self.origins if site.startswith("file:"))
            return address.site.startswith(folders) and ".." not in unquote(address.path).split("/")
        return address.site in self.origins

    def in_sandbox(self, address: Address) -> bool:
        return self.mode == "sandbox" and self.owns(address)

    def navigation_refusal(self, address: Address) -> str | None:
        if self.owns(address):
            return None
        if not address.is_web:
            return "only full http and https addresses can be opened"
        return "it is outside this task's sites" if self.mode == "sandbox" else None

    def write_refusal(self, method: str, address: Address, already_sent: int) -> str | None:
        if self.read_only:
            return ONLY_READS
        if self.mode == "sandbox":
            return self.navigation_refusal(address)
        if self.mode != "controlled":
            return f"{self.mode} mode sends no writes"
        if not any(endpoint.matches(method, address) for endpoint in self.endpoints):
            return "it is not a listed endpoint"
        return f"the quota of writes ({self.quota}) is used up" if already_sent >= self.quota else None

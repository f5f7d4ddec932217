"""What one episode's browser may do."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field, field_validator

from agent.settings import Settings
from harness.guard.urls import origin_of


class Rules(Settings):
    mode: Literal["sandbox", "shadow"] = "sandbox"
    origins: Sequence[str] = ()
    """The environment's own sites. Any URL stands for its origin."""
    hidden: Sequence[str] = Field((), repr=False)
    """Strings, such as site passwords, that must reach no page text."""

    @field_validator("origins")
    @classmethod
    def _reduce(cls, urls: Sequence[str]) -> Sequence[str]:
        return tuple(origin_of(url) for url in urls)

    def refusal(self, method: str, url: str, navigation: bool) -> str | None:
        write = method not in ("GET", "HEAD", "OPTIONS")
        if self.mode == "shadow":
            return "shadow mode sends no writes" if write else None
        if (write or navigation) and origin_of(url) not in self.origins:
            return "it is outside this task's sites"
        return None

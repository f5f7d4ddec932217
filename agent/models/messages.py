"""What goes to a language model and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from agent.records import Usage


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str
    shared: int = 0
    """How many of its opening characters other requests will repeat: where a cache marker belongs."""


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    max_tokens: int
    temperature: float = 0.0
    top_p: float = 1.0
    n: int = 1
    seed: int | None = None
    top_logprobs: int = 0
    """Ask for this many of the likeliest first tokens. A backend that cannot give them answers without."""
    pattern: str | None = None
    """A regular expression for the whole reply, kept by local models and by brief served ones."""


@dataclass(frozen=True)
class Completion:
    texts: Sequence[str]
    model: str
    """The model that answered, by the server's account."""
    usage: Usage
    first_token_logprobs: Mapping[str, float] | None = None


class Backend(Protocol):
    """One way of reaching a model. `agent.models.client.Model` adds retries, fan-out and accounting."""

    async def check(self) -> str | None:
        """Get ready without spending tokens, and name the model; None if only a call can tell that it works.

        Raises `SetupError` if it is unusable.
        """

    async def complete(self, request: Request) -> Completion:
        """Make one attempt. It may return fewer than `request.n` texts."""

    async def close(self) -> None: ...

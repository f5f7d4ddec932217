"""The values that records are made of. `agent.records.stored` has the lines of a run's files."""

from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

FORMAT_VERSION = 1


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Usage(Record):
    """Tokens and dollars. None means unknown, which is not zero."""

    prompt_tokens: int | None = None
    """Includes the cached ones."""
    cached_tokens: int | None = None
    completion_tokens: int | None = None
    """Includes the reasoning ones."""
    reasoning_tokens: int | None = None
    cost: float | None = None

    @property
    def known_tokens(self) -> int:
        """What counts towards a limit."""
        return (self.prompt_tokens or 0) + (self.completion_tokens or 0)

    @classmethod
    def total(cls, parts: Iterable[Usage]) -> Usage:
        """A sum with an unknown part is unknown."""
        parts = list(parts)
        columns = {name: [getattr(part, name) for part in parts] for name in cls.model_fields}
        return cls(**{name: None if None in column else sum(column) for name, column in columns.items()})


class Span(Record):
    """One model call, one phase of an episode, a wait before a retry, or a failed prediction."""

    kind: Literal["call", "phase", "wait", "fault"]
    role: str
    """policy, world_model, ranker, grader or browser; for phases also start and score."""
    name: str
    """The model that was called, or which phase."""
    seconds: float
    usage: Usage | None = None
    """Set on calls that were answered."""
    prompt: str = Field(default="", exclude=True)
    """Stored with the step, where what its prompts share is written once."""
    replies: Sequence[str] = Field(default=(), exclude=True)
    order: int = Field(default=0, exclude=True)
    """Calls that run side by side end in any order, and are stored in that of their asking."""
    error: str | None = None
    cached: bool = False
    """On a call: served from the reply cache, with the seconds and usage that it first took.

    On a phase: shortened by such a call, and so no measure of latency.
    """


class Rejection(Record):
    """A reply of the policy's that could not be used."""

    reply: str
    reason: str


class Comparison(Record):
    """One verdict of a judge."""

    round: int
    shown: Sequence[int]
    """Candidate indices, in the order that the judge saw them."""
    shares: Sequence[float] | None
    """In the same order. None if the verdict was unreadable."""
    reply: str

    @property
    def by_candidate(self) -> dict[int, float]:
        """The shares. Empty if the verdict was unreadable."""
        return dict(zip(self.shown, self.shares, strict=True)) if self.shares else {}


class Exchange(Record):
    """One request that a page made. Never its query, headers or body."""

    method: str
    origin: str
    path: str
    status: int | None
    """None if no response came."""

    @property
    def is_write(self) -> bool:
        return self.method not in ("GET", "HEAD", "OPTIONS")


class SafetyEvent(Record):
    """Something that the guard stopped."""

    kind: str
    method: str
    url: str
    reason: str


class Score(Record):
    value: float
    """1 is a success."""
    evidence: JsonValue = None
    """What the verdict rests on: enough to score the episode again without a browser."""
    flags: tuple[str, ...] = ()
    """What a reader of the result should know, such as a near miss."""

"""What a run stores. Each record is one line of JSON; `docs/runs.md` describes the files."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict, JsonValue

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


class Exchange(Record):
    """One request that a page made. Never its query, headers or body."""

    method: str
    origin: str
    path: str
    status: int | None
    """None if no response came."""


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


class StopReason(StrEnum):
    ANSWERED = "answered"
    ENVIRONMENT_DONE = "environment_done"
    STEP_LIMIT = "step_limit"
    REPEATED_ACTION = "repeated_action"
    UNPARSABLE = "unparsable"
    TIME_LIMIT = "time_limit"
    BUDGET = "budget"
    ERROR = "error"


class Stored(Record):
    """A line in a run's files."""

    format: int = FORMAT_VERSION
    arm: str
    task: str
    attempt: str
    """Ties an episode's lines together, and tells them from those of an interrupted try at the same task."""


class EpisodeRecord(Stored):
    goal: str
    template: str
    sites: tuple[str, ...]
    labels: dict[str, str]
    started: float
    """Unix time."""
    seconds: float
    steps: int
    stop_reason: StopReason
    stop_action: str | None
    """The agent's own `send_msg_to_user` or `report_infeasible` call, if it made one."""
    score: Score | None
    """None if the episode could not be scored, or its environment gives no scores."""
    error_cause: str | None = None
    error: str | None = None
    flags: tuple[str, ...] = ()

    @property
    def success(self) -> bool:
        return self.score is not None and self.score.value >= 1

"""What a run stores. Each record is one line of JSON; `docs/runs.md` describes the files."""

from collections.abc import Sequence
from enum import StrEnum

from agent.page import PageDiff
from agent.page.stored import StoredPage
from agent.records import FORMAT_VERSION, Comparison, Exchange, Record, Rejection, SafetyEvent, Score, Span

ENDED = "The environment ended the episode."
"""The result of a last step that changed nothing else."""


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


class SpanRecord(Stored, Span):
    step: int


class CandidateRecord(Record):
    action: str
    description: str
    votes: int
    reasoning: str
    prediction: str | None
    score: float | None


class PromptRecord(Record):
    role: str
    shared: int
    """The prompt opens with this many lines of the one before it in its step."""
    rest: str
    replies: Sequence[str]


class StepRecord(Stored):
    step: int
    """From 0."""
    seed: int = 0
    goal: str
    url: str
    page: str
    """The page before the action, within the policy's budget."""
    candidates: Sequence[CandidateRecord]
    rejections: Sequence[Rejection]
    comparisons: Sequence[Comparison]
    pick: int | None
    """None if no reply was usable."""
    result: str = ""
    """What the agent was told of its action."""
    error: str | None = None
    diff: PageDiff | None = None
    network: Sequence[Exchange] = ()
    safety: Sequence[SafetyEvent] = ()
    screenshot: str | None = None
    """The page before the action, as a path within the run's folder."""
    prompts: Sequence[PromptRecord] = ()

    @property
    def chosen(self) -> CandidateRecord | None:
        return None if self.pick is None else self.candidates[self.pick]

    def whole_prompts(self) -> list[str]:
        whole = [""]
        for prompt in self.prompts:
            whole.append("\n".join([*whole[-1].split("\n")[: prompt.shared], prompt.rest]))
        return whole[1:]


class PageRecord(Stored):
    """A whole page, and the action that led to it. A run's form a chain, and an exploration's a tree."""

    number: int
    """From 0, within its attempt."""
    parent: int | None = None
    """The page on which `action` was taken. None for the start page."""
    action: str | None = None
    page: StoredPage | None
    """None if the action was a stop."""
    blocked: Sequence[str] = ()
    """The writes that the guard stopped, each as its method and address."""
    solved: bool = False
    """Set by exploration where the way to this page is a solution of the task."""


class EpisodeRecord(Stored):
    goal: str
    template: str
    sites: tuple[str, ...]
    labels: dict[str, str]
    digest: str = ""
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
    unreadable_verdicts: int = 0
    safety_events: int = 0
    """In all: those of its steps, and those in `safety`."""
    safety: Sequence[SafetyEvent] = ()
    """What was blocked outside any action, such as a beacon as the page closed."""
    screenshot: str | None = None
    """The last page."""

    @property
    def success(self) -> bool:
        return self.score is not None and self.score.value >= 1

    @property
    def verdict(self) -> bool | None:
        """Its success, or None without a score."""
        return self.success if self.score else None

    @property
    def site(self) -> str:
        return "+".join(sorted(self.sites))

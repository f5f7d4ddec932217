"""What a verdict rests on. It is stored with the score, so that it can be judged again without a browser."""

from typing import Literal

from agent.records import Record
from harness.scoring.checks import Checks

ProfileName = Literal["vab", "webarena"]


class Reading(Record):
    """What one page check found."""

    url: str = ""
    text: str
    error: str | None = None
    """Why the locator gave no text."""


class Question(Record):
    """One comparison that only a grader can make."""

    kind: Literal["answer", "page", "reason"]
    reference: str
    text: str


class Grading(Record):
    question: Question
    grader: str
    prompt: str
    replies: tuple[str, ...]
    passed: bool | None
    """None if no reply was a verdict."""


class Evidence(Record):
    intent: str
    checks: Checks
    answer: str | None = None
    """What the agent said when it stopped. None if it did not stop by itself."""
    infeasible: bool = False
    """Whether the agent gave the task up as impossible, with `answer` as its reason."""
    url: str = ""
    """Where the agent ended."""
    readings: tuple[Reading, ...] = ()
    """One for each page check."""
    profile: ProfileName | None = None
    """The rules that it was last judged by."""
    gradings: tuple[Grading, ...] = ()

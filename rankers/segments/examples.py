"""The lines of a segment set, and where two episodes are cut to make one."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Literal, Self, get_args

from rapidfuzz.distance import Prefix

from agent.records import Record

KIND = "segments"
SHORTEST, LONGEST = 2, 8
Source = Literal["person", "outcome", "judge", "shaped"]
"""The most trusted first. A judge's labels are model-labelled."""
_CLEAR_MARGIN = 0.3


class Label(Record):
    source: Source
    by: str = ""
    """The judge's model, or the file that a person's label came in."""
    chance: float
    """That the first is the better. A tie is 0.5."""

    @property
    def doubt(self) -> int:
        return get_args(Source).index(self.source)


class SegmentStep(Record):
    description: str
    result: str
    """What it changed, and the writes that it made."""
    reward: float
    """Shaped."""
    reading: tuple[str, str]
    """The query and the passage that a cross-encoder reads for it."""


class Segment(Record):
    attempt: str
    success: bool | None
    """Of its whole episode."""
    steps: Sequence[SegmentStep]


class SegmentPair(Record):
    task: str
    goal: str
    start: int
    """The step, from 0, at which both segments begin. Until then, the episodes did the same."""
    first: Segment
    second: Segment
    labels: Sequence[Label] = ()

    @property
    def segments(self) -> tuple[Segment, Segment]:
        return self.first, self.second

    @property
    def id(self) -> str:
        """Never all digits, which a spreadsheet would rewrite."""
        return "p" + sha256(f"{self.first.attempt} {self.second.attempt}".encode()).hexdigest()[:12]

    @property
    def verdict(self) -> Label | None:
        return min(self.labels, key=lambda label: label.doubt, default=None)

    @property
    def gold(self) -> float | None:
        """What a judge is held to."""
        return self.verdict.chance if self.verdict and self.verdict.source in ("person", "outcome") else None

    def labelled(self, *labels: Label) -> Self:
        return self.model_copy(update={"labels": [*self.labels, *labels]})


def paired(task: str, goal: str, one: Segment, other: Segment) -> SegmentPair | None:
    """From two whole episodes, the steps from where they part, with the labels that cost nothing."""
    parting = Prefix.similarity(*([step.description for step in each.steps] for each in (one, other)))
    shorter = min(len(one.steps), len(other.steps))
    if parting == shorter or shorter < SHORTEST:
        return None
    start = min(parting, shorter - SHORTEST)
    first, second = (each.model_copy(update={"steps": each.steps[start:][:LONGEST]}) for each in (one, other))
    labels = []
    if {one.success, other.success} == {True, False}:
        labels.append(Label(source="outcome", chance=bool(one.success)))
    # Step for step, or failing early would beat going on trying.
    margin = sum(ours.reward - theirs.reward for ours, theirs in zip(first.steps, second.steps, strict=False))
    if abs(margin) >= _CLEAR_MARGIN:
        labels.append(Label(source="shaped", chance=margin > 0))
    return SegmentPair(task=task, goal=goal, start=start, first=first, second=second, labels=labels)

"""The lines of a preference set."""

from collections.abc import Sequence
from typing import Literal

from agent.actions import parse_action
from agent.dataset import Moment, Way
from agent.protocols import Candidate
from agent.records import Record

KIND = "preferences"
Split = Literal["train", "validation", "held_out"]
"""By goal, so that none is on two sides."""


class Option(Record):
    action: str
    prediction: str | None = None
    votes: int | None = None
    """A policy's, where one was sampled. No ranker is shown them."""

    def candidate(self) -> Candidate:
        return Candidate(parse_action(self.action), votes=1, prediction=self.prediction)


class Rationale(Record):
    """A teacher's reasons. They are model-labelled."""

    model: str
    text: str
    positive_first: bool
    """The order that the teacher saw, to which the text's Response 1 and Response 2 refer."""


class Negative(Option):
    rule: str
    """What proposed it."""
    rationale: Rationale | None = None


class Preference(Moment):
    """One step. Its positive makes a pair with each negative."""

    split: Split
    onward: Way = ()
    """The rest of the demonstration, after the positive."""
    positive: Option
    negatives: Sequence[Negative]

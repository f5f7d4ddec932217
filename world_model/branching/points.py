"""A state with the actions taken from it, and the pairs that they make."""

from collections.abc import Sequence
from itertools import combinations
from typing import Literal

from agent.dataset import Moment
from agent.records import Record

KIND = "branches"
Split = Literal["train", "validation", "held_out", "unseen"]
"""`unseen` has whole kinds of page, of which no other split has any."""

_NEIGHBOURS = 3


class Branch(Record):
    action: str
    after: str
    """The next page's state id."""
    blocked: Sequence[str] = ()
    """Writes that the guard stopped. `after` is then not the real next state."""


class Point(Moment):
    """Its goal and way are those of the first trajectory to act here."""

    kind: str
    """Of page."""
    split: Split = "train"
    branches: Sequence[Branch]

    def pairs(self) -> list[tuple[Branch, Branch]]:
        """The queried branch and an alternative, each pair both ways round. Empty unless a decision point.

        Past seven branches each meets only its six neighbours, so that a home page does not swamp the rest.
        """
        real = [branch for branch in self.branches if not branch.blocked]
        places = (
            combinations(range(len(real)), 2)
            if len(real) <= 2 * _NEIGHBOURS
            else ((i, (i + gap) % len(real)) for i in range(len(real)) for gap in range(1, _NEIGHBOURS + 1))
        )
        apart = [(real[i], real[j]) for i, j in places if real[i].after != real[j].after]
        return [pair for one, other in apart for pair in ((one, other), (other, one))]

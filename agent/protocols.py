"""What a world model and a ranker must do. A class of your own needs only these methods."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from agent.actions import Action
from agent.records import Comparison
from agent.situation import Situation


@dataclass(frozen=True)
class Candidate:
    action: Action
    votes: int = 1
    """How many of the policy's samples chose it."""
    reasoning: str = ""
    prediction: str | None = None


@dataclass(frozen=True)
class Ranking:
    scores: Sequence[float]
    """One for each candidate, in the order given. The highest wins, and a tie goes to the policy's vote."""
    comparisons: Sequence[Comparison] = ()
    """The verdicts behind the scores, for the trace."""


@runtime_checkable
class WorldModel(Protocol):
    async def predict(self, situation: Situation, action: Action) -> str | None:
        """What the action would change, in a few lines; None if there is no telling."""


@runtime_checkable
class Ranker(Protocol):
    async def rank(self, situation: Situation, candidates: Sequence[Candidate]) -> Ranking:
        """Given two or more distinct candidates, the most voted first."""

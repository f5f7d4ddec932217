"""A judge compares candidates in the order shown. The modes decide what it is shown, and how often."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from agent.protocols import Candidate
from agent.situation import Situation


@dataclass(frozen=True)
class Verdict:
    shares: Sequence[float] | None
    """The chance that each candidate is the best, in the order shown. None if the verdict was unreadable."""
    reply: str = ""


class Judge(Protocol):
    async def compare(self, situation: Situation, shown: Sequence[Candidate]) -> Verdict: ...

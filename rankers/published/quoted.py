"""A step that a benchmark has already put in this format. Its text is shown as it was written."""

from dataclasses import dataclass

from agent.protocols import Candidate
from agent.situation import Situation


@dataclass(frozen=True)
class QuotedSituation(Situation):
    """Each turn's `description` is its call."""

    tree: str = ""
    start_url: str = ""


@dataclass(frozen=True)
class QuotedCandidate(Candidate):
    call: str = ""

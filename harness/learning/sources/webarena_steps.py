"""Steps in WebArena's own terms: its tree, and an action in its bracket syntax."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from agent.experience import Trajectory
from harness.learning.sources.lines import rows
from harness.learning.sources.steps import Step, trajectories

_REFUSAL = "The previous prediction you issued"
"""How WebArena's history begins the entry for a reply that it could not parse."""


class _Row(BaseModel):
    episode: str | int
    step: int
    objective: str
    url: str
    observation: str
    action: str | None
    site: str | None = None
    previous_actions: list[str] | None = None

    def as_step(self) -> Step:
        return Step(
            task=str(self.episode),
            goal=self.objective,
            number=self.step,
            tree=self.observation,
            action=self.action or "",
            site=self.site or "",
            url=self.url,
            follows_refusal=(self.previous_actions or [""])[-1].startswith(_REFUSAL),
        )


def read_webarena_steps(path: Path, skipped: Counter[str]) -> Iterator[Trajectory]:
    """Steps that cannot be used are counted in `skipped`, by reason."""
    return trajectories((row.as_step() for row in rows(path, _Row)), skipped)

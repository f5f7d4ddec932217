"""One try at a task in WebArena's format."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from agent.actions import Stop
from agent.records import Score
from harness.browser import Session
from harness.envs.tasks.patience import patiently
from harness.envs.tasks.spec import TaskSpec
from harness.guard.urls import Address
from harness.scoring import Evaluator
from harness.scoring.gathering.health import load


@dataclass(frozen=True)
class TaskEpisode:
    spec: TaskSpec
    session: Session
    evaluator: Evaluator
    front_pages: Sequence[str] = ()
    """Pages that load for as long as the task's sites work. By default, a start page on each origin."""
    patience: float = 10
    """Seconds for which one of them must keep failing before its site counts as down."""

    @property
    def goal(self) -> str:
        return self.spec.intent

    async def finished(self) -> bool:
        """Never: checking on the way would tell the agent when it had succeeded."""
        return False

    async def score(self, stop: Stop | None) -> Score:
        """A failure is the agent's only if its sites still work."""
        score = await self.evaluator.score(self.spec, self.session, stop)
        if score.value < 1:
            starts = {Address.of(url).origin: url for url in self.spec.start_urls if Address.of(url).is_web}
            for url in self.front_pages or starts.values():
                # An error is played again and a 0 is not, so a passing failure must not make one.
                await patiently(partial(load, self.session, url), self.patience)
        return score

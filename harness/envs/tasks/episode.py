"""One try at a task in WebArena's format."""

from dataclasses import dataclass

from agent.actions import Stop
from agent.records import Score
from harness.browser import Session
from harness.envs.tasks.spec import TaskSpec
from harness.scoring import Evaluator


@dataclass(frozen=True)
class TaskEpisode:
    spec: TaskSpec
    session: Session
    evaluator: Evaluator

    @property
    def goal(self) -> str:
        return self.spec.intent

    async def finished(self) -> bool:
        """Never: checking on the way would tell the agent when it had succeeded."""
        return False

    async def score(self, stop: Stop | None) -> Score:
        return await self.evaluator.score(self.spec, self.session, stop)

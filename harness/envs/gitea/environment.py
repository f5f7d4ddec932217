"""Gitea as a source of tasks."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from agent.actions import Action
from agent.errors import SetupError, SiteError
from agent.page import Page
from harness.browser import Browser
from harness.environment import Task
from harness.envs.gitea.seed.cache import seeded_state
from harness.envs.gitea.seed.world import ME, PASSWORD
from harness.envs.gitea.server.binary import REMEDY, find_gitea
from harness.envs.gitea.server.pool import Pool
from harness.envs.gitea.tasks.catalogue import catalogue
from harness.envs.gitea.tasks.checks import SITE
from harness.envs.gitea.tasks.selection import Selection
from harness.envs.tasks import TaskEpisode
from harness.guard import Rules
from harness.scoring import Evaluator


@dataclass(kw_only=True)
class Gitea(Selection):
    binary: Path | None = None
    """Left out, it is `gitea` on PATH or in the virtual environment."""

    restores_itself = True
    free_on_resume = ("ids", "templates", "count", "binary")

    @asynccontextmanager
    async def open(self, browser: Browser, seed: int) -> AsyncIterator[Sequence[Task]]:
        tasks = self.select(seed)
        binary = find_gitea(self.binary)
        async with AsyncExitStack() as stack:
            try:
                self._pool = await stack.enter_async_context(
                    Pool(binary, await seeded_state(binary), ME, PASSWORD)
                )
            except SiteError as error:
                raise SetupError(f"{error}\n{binary} could not serve the tasks. {REMEDY}") from error
            yield tasks

    @asynccontextmanager
    async def episode(self, task: Task, browser: Browser) -> AsyncIterator[TaskEpisode]:
        async with (
            self._pool.lease() as site,
            browser.session(Rules(origins=[site.url]), storage_state=site.storage_state) as session,
        ):
            spec = catalogue()[task.id].spec.with_sites({SITE: site.url})
            await session.open(*spec.start_urls)
            yield TaskEpisode(spec, session, Evaluator())

    def demonstration(self, task: Task) -> Sequence[Callable[[Page], Action]]:
        solution = catalogue()[task.id].solution
        return [*(step.on for step in solution.steps), lambda _: solution.stop]

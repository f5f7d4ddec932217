"""Brings a live environment back to a mined decision point, for a world model that needs one."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from agent.dataset import DataSet, Moment
from agent.errors import SetupError
from harness.browser import Browser, BrowserSettings
from harness.browser.rehearsal import rehearsing_on
from harness.config.components import build
from harness.environment import Environment, Task
from harness.learning.exploring.visit import LostError, Visit
from harness.running.store import RunFolder


def environment_of(folder: RunFolder) -> Environment:
    """With the settings that the folder has, but no grader, and no reset, whose secrets are not saved."""
    supplies = {"grader": lambda: None, "folder": lambda: folder.path}
    settings = {key: value for key, value in folder.config()["env"].items() if key != "reset"}
    env: Environment = build(settings, ["env"], supplies).instance
    return env


class Revisits:
    """Opens each source's environment when it is first needed, with the settings that its folder has."""

    def __init__(self, data: DataSet, stack: AsyncExitStack) -> None:
        self._data, self._stack = data, stack
        self._open: dict[str, tuple[Environment, Browser, dict[str, Task]]] = {}

    @asynccontextmanager
    async def at(self, point: Moment) -> AsyncIterator[Visit]:
        """Raises LostError if the point's way no longer leads there."""
        env, browser, tasks = await self._environment(point.source)
        if point.task not in tasks:
            raise SetupError(f"{point.source} no longer has the task {point.task}. Mine it again.")
        async with Visit(env, tasks[point.task], browser) as visit:
            await visit.follow(self._data.steps(point.way))
            if visit.trail.end.title != self._data.page(point.state).title:
                raise LostError
            with rehearsing_on(visit.session):
                yield visit

    async def _environment(self, source: str) -> tuple[Environment, Browser, dict[str, Task]]:
        if source not in self._open:
            folder = RunFolder(Path(source))
            if not folder.started:
                raise SetupError(f"This needs a live environment, and {source} is no run or exploration.")
            config, env = folder.config(), environment_of(folder)
            browser = await self._stack.enter_async_context(Browser(BrowserSettings(**config["browser"])))
            tasks = await self._stack.enter_async_context(env.open(browser, config["seed"]))
            self._open[source] = env, browser, {task.id: task for task in tasks}
        return self._open[source]

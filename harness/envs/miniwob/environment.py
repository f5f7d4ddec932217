"""MiniWoB++ as a source of tasks."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Annotated

from playwright.async_api import Error as PlaywrightError
from pydantic import BaseModel, Field

from agent.actions import Stop
from agent.errors import BrowserError, SiteError
from agent.records import Score
from harness.browser import Browser, Session
from harness.environment import Task
from harness.envs.miniwob.catalogue import Split, catalogue, page_seeds
from harness.envs.miniwob.pages import serve_pages
from harness.guard import Rules

STATUS_SECONDS = 30


@dataclass
class MiniWoB:
    tasks: str | list[str] = "demo"
    """A task's name, a set (`demo`, `all`, `held_out`), or a list of those."""
    split: Split = "test"
    """Each split has its own seeds, and only `test` has the held-out tasks."""
    instances: Annotated[int, Field(ge=1, le=10_000)] = 1
    """Episodes of each task. The run's `seed` picks them within the split."""

    restores_itself = True
    free_on_resume = ("tasks", "instances")

    def __post_init__(self) -> None:
        names = self.tasks.split(",") if isinstance(self.tasks, str) else self.tasks
        self._names = catalogue().select(names, self.split)

    @asynccontextmanager
    async def open(self, browser: Browser, seed: int) -> AsyncIterator[Sequence[Task]]:
        seeds = {name: page_seeds(name, self.split, seed, self.instances) for name in self._names}
        async with serve_pages() as self._site:
            # Instance by instance, so that a partial run covers every task.
            yield [
                Task(f"{name}.{seeds[name][instance]}", name, ("miniwob",), labels=self._labels(name))
                for instance in range(self.instances)
                for name in self._names
            ]

    def _labels(self, name: str) -> dict[str, str]:
        return {"split": self.split, "template": "unseen" if name in catalogue().sets["held_out"] else "seen"}

    @asynccontextmanager
    async def episode(self, task: Task, browser: Browser) -> AsyncIterator[MiniWoBEpisode]:
        name, seed = task.id.split(".")
        url = f"{self._site}{name}.html"
        # A few pages keep some of their own phrasings and sizes for testing.
        instance = {"url": url, "seed": int(seed), "mode": "test" if self.split == "test" else "train"}
        script = f"({_start_script()})({json.dumps(instance)})"
        async with browser.session(Rules(origins=[url]), init_script=script) as session:
            await session.open(url)
            status = await _status(session)
            if status is None:
                raise SiteError(f"The MiniWoB++ page {url} loaded, but its task did not start.")
            yield MiniWoBEpisode(status.goal, session)


@dataclass(frozen=True)
class MiniWoBEpisode:
    goal: str
    session: Session

    async def finished(self) -> bool:
        status = await _status(self.session)
        return status is not None and status.done

    async def score(self, stop: Stop | None) -> Score:
        status = await _status(self.session)
        reward = status.reward if status is not None and status.done else None
        # Pages add up their partial rewards in floating point.
        solved = reward is not None and round(reward, 9) >= 1
        return Score(value=float(solved), evidence={"raw_reward": reward})


class _Status(BaseModel):
    goal: str
    done: bool
    reward: float


async def _status(session: Session) -> _Status | None:
    """None while the agent is away from the task's page."""
    try:
        async with asyncio.timeout(STATUS_SECONDS):
            status = await session.page.evaluate("window.miniwobStatus?.()")
    except (PlaywrightError, TimeoutError) as error:
        raise BrowserError(f"The MiniWoB++ page did not give its status: {error!r}") from error
    return None if status is None else _Status.model_validate(status)


@cache
def _start_script() -> str:
    return files(__package__).joinpath("start.js").read_text(encoding="utf-8")

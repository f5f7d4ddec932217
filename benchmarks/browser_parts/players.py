"""The contenders. Each plays a job in a fresh Chromium, up to the text that a model would read."""

import asyncio
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path

from platformdirs import user_cache_path

from agent.actions import Action, Click, Fill
from agent.page import Page, diff, render
from benchmarks.browser_parts.jobs import Episode, Job, Observation, Result, Step
from harness.browser import Browser, BrowserSettings, Session
from harness.config.compose import compose_config
from harness.environment import Task
from harness.envs.miniwob import MiniWoB
from harness.guard import Rules

GYM_VERSION = "0.14.3"
PAGE_BUDGET = 8000
GOAL = "Open order 100150 and say what its status is."
"""The budget searches the page for the goal's words, so it is given one."""


def gym_python() -> Path:
    """BrowserGym pins an old Playwright, so it gets a virtual environment of its own."""
    folder = user_cache_path("forelook") / f"browsergym-{GYM_VERSION}"
    python = folder / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not (folder / "ready").exists():
        print(f"Installing BrowserGym {GYM_VERSION} in {folder}", file=sys.stderr)
        venv.create(folder, with_pip=True)
        packages = [f"browsergym-core=={GYM_VERSION}", f"browsergym-miniwob=={GYM_VERSION}", "pydantic>=2"]
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        (folder / "ready").touch()
    return python


async def play_gym(job: Job, chromium: str, *, waits: bool) -> Result:
    command = [gym_python(), Path(__file__).with_name("gym_player.py"), chromium, "on" if waits else "off"]
    done = await asyncio.to_thread(
        subprocess.run, command, input=job.model_dump_json().encode(), stdout=subprocess.PIPE, check=False
    )
    if done.returncode:
        sys.exit(f"BrowserGym failed on {job.episodes[0].url}, as shown above. Try again on idle cores.")
    return Result.model_validate_json(done.stdout)


async def play_forelook(job: Job, chromium: str) -> Result:
    episodes = []
    async with AsyncExitStack() as run:
        files = Path(run.enter_context(tempfile.TemporaryDirectory()))
        on_miniwob = job.episodes[0].miniwob_seed is not None
        defaults = compose_config(["+env=miniwob"])["browser"] if on_miniwob else {}
        browser = await run.enter_async_context(Browser(BrowserSettings(executable=chromium, **defaults)))
        miniwob = MiniWoB()
        await run.enter_async_context(miniwob.open(browser, 0))
        current = await run.enter_async_context(AsyncExitStack())
        for number, episode in enumerate(job.episodes):
            started = time.perf_counter()
            await current.aclose()  # BrowserGym's reset pays for closing the episode before, too.
            if episode.miniwob_seed is None:
                finished = None
                session = await current.enter_async_context(
                    browser.session(Rules(origins=[episode.url]), storage_state=job.storage_state)
                )
                await session.open(episode.url)
            else:
                playing = await current.enter_async_context(miniwob.episode(_task(episode), browser))
                session, finished = playing.session, playing.finished
            session.save_files_in(files / str(number))
            page = await session.observe()
            session.screenshot()
            render(page, PAGE_BUDGET, GOAL)
            observations = [_observation(page, time.perf_counter() - started, {})]
            for step in episode.steps:
                page, observation = await _step(session, page, step, finished)
                observations.append(observation)
            episodes.append(observations)
    return Result(episodes=episodes)


async def _step(
    session: Session, page: Page, step: Step, finished: Callable[[], Awaitable[bool]] | None
) -> tuple[Page, Observation]:
    action = _action(step, page)
    started = time.perf_counter()
    outcome = await session.act(action)
    if outcome.error:
        sys.exit(f"{action} failed in Forelook: {outcome.error}")
    if finished:
        await finished()
    acted = time.perf_counter()
    diff(page, outcome.page)
    render(outcome.page, PAGE_BUDGET, GOAL)
    ended = time.perf_counter()
    return outcome.page, _observation(
        outcome.page, ended - started, {**outcome.seconds, "text": ended - acted}
    )


def _task(episode: Episode) -> Task:
    return Task(f"{Path(episode.url).stem}.{episode.miniwob_seed}")


def _action(step: Step, page: Page) -> Action:
    bid = next(
        bid
        for bid, node in page.elements.items()
        if node.role == step.role and node.name.startswith(step.name)
    )
    return Click(bid) if step.text is None else Fill(bid, step.text)


def _observation(page: Page, seconds: float, phases: dict[str, float]) -> Observation:
    return Observation(seconds=seconds, url=page.url, text=render(page), phases=phases)

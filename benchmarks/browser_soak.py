"""Many MiniWoB++ episodes in a row: does memory stay flat, and is any process left behind? Prints Markdown.

Exits with 1 if not.
"""

import argparse
import asyncio
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from agent.actions import Click
from agent.page import diff, render
from harness.browser import Browser, BrowserSettings
from harness.config.compose import compose_config
from harness.environment import Task
from harness.envs.miniwob import MiniWoB

SAMPLES = 20
MOST_GROWTH = 1.1
"""Flat means that the last quarter's median is within a tenth of the second quarter's, after warming up."""
PARTS = ("Python", "Playwright's driver", "Chromium")
COLUMNS = (*(f"{part} (MB)" for part in PARTS), "Processes", "Open files")


async def play(env: MiniWoB, task: Task, browser: Browser) -> None:
    """Two clicks, with all that a real step does."""
    with tempfile.TemporaryDirectory() as files:
        async with env.episode(task, browser) as episode:
            episode.session.save_files_in(Path(files))
            page = await episode.session.observe()
            for position in (0, -1):
                render(page, 8000, episode.goal)
                outcome = await episode.session.act(Click(list(page.elements)[position]))
                diff(page, outcome.page)
                page = outcome.page
                if await episode.finished():
                    break
            await episode.score(None)


def measure(started: set[psutil.Process]) -> list[float]:
    """One row of `COLUMNS`. Memory is what each process does not share."""
    me = psutil.Process()
    family = [me, *me.children(recursive=True)]
    started.update(family[1:])
    megabytes: Counter[str] = Counter()
    for process in family:
        with suppress(psutil.NoSuchProcess):
            part = PARTS[0 if process == me else 1 if process.ppid() == me.pid else 2]
            megabytes[part] += process.memory_full_info().uss >> 20
    return [*(megabytes[part] for part in PARTS), len(family), me.num_fds()]


async def main(episodes: int) -> bool:
    env = MiniWoB(split="train", instances=episodes)
    rows: dict[int, list[float]] = {}
    started: set[psutil.Process] = set()
    began = time.perf_counter()
    print(f"| Episodes | {' | '.join(COLUMNS)} |\n|{' --- |' * (len(COLUMNS) + 1)}")
    async with (
        Browser(BrowserSettings(**compose_config(["+env=miniwob"])["browser"])) as browser,
        env.open(browser, seed=0) as tasks,
    ):
        for number, task in enumerate(tasks[:episodes], 1):
            await play(env, task, browser)
            if number % (episodes // SAMPLES) == 0:
                rows[number] = measure(started)
                print(f"| {number} | {' | '.join(map(str, rows[number]))} |", flush=True)
    seconds = time.perf_counter() - began
    _, alive = psutil.wait_procs(started, timeout=2)
    left = [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]

    totals = [sum(row[: len(PARTS)]) for row in rows.values()]
    quarter = len(totals) // 4
    early, late = median(totals[quarter : 2 * quarter]), median(totals[-quarter:])
    print(f"\n{episodes} episodes in {seconds:.0f} s. Processes left behind: {len(left)}.")
    print(
        f"Memory: {early:.0f} MB in the second quarter, {late:.0f} MB in the last ({late / early - 1:+.1%})."
    )
    return late <= MOST_GROWTH * early and not left


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=1000)
    count = parser.parse_args().episodes
    if count < SAMPLES:
        parser.error(f"--episodes must be at least {SAMPLES}.")
    sys.exit(not asyncio.run(main(count)))

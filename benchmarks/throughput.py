"""MiniWoB++ episodes a minute with a model that answers in one second: Forelook against BrowserGym.

python -m benchmarks.throughput
python -m benchmarks.throughput --processes 2 4 --concurrency 8 16 --seconds 60

Both play the same tasks through one scripted server, on the same Chromium, and are measured once they are
under way. Forelook is the whole command, with its records and screenshots. BrowserGym has its waits off.
"""

import argparse
import asyncio
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import psutil
from playwright.async_api import async_playwright

from benchmarks.browser_parts.players import GYM_VERSION, gym_python
from harness.browser.chromium import find_chromium
from harness.envs.miniwob.pages import serve_pages
from harness.running.store import RunFolder
from tests.support.commands import Command
from tests.support.model_server import ModelServer, prompt_of
from tests.support.runs import served_by
from tests.support.shop import serve

STEPS = {"enter-text": 2, "enter-password": 3, "login-user": 3}
"""Every instance of a task takes as many, so the two sides do the same work whatever their seeds."""
MODEL_SECONDS = 1
MEMORY_SAMPLES = 8
TARGET = 4


@dataclass
class Row:
    name: str
    per_minute: float
    megabytes: float
    cpu: Counter[str]
    """Seconds an episode, by program."""
    idle: float
    solved: Sequence[bool]


class Race:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.server = ModelServer(self._reply)
        self._endings = 0

    async def _reply(self, body: dict) -> str:
        """Fills each field with the goal's quoted words in turn, and then submits."""
        await asyncio.sleep(MODEL_SECONDS)
        past, page = prompt_of(body).partition("# Goal\n")[2].split("# Current page")
        values, filled = re.findall(r'"(.*?)"', past.splitlines()[0]), past.count("fill(")
        fields, buttons = (re.findall(rf"\[(\w+)\] {role}", page) for role in ("textbox", "button"))
        if filled < len(fields):
            return f"<action>fill({fields[filled]!r}, {values[min(filled, len(values) - 1)]!r})</action>"
        self._endings += 1
        return f"<action>click({buttons[-1]!r})</action>"

    async def measure(
        self, name: str, commands: Sequence[Command], in_flight: int, solved: Callable[[], list[bool]]
    ) -> Row:
        def processes() -> set[psutil.Process]:
            return {process for command in commands for process in command.processes()}

        warm = self._endings + in_flight
        async with AsyncExitStack() as stack:
            for command in commands:
                await stack.enter_async_context(command)
            await commands[0].reaches(lambda: self._endings >= warm)
            cpu, calls, started = _cpu_seconds(processes()), len(self.server.requests), time.perf_counter()
            psutil.cpu_times_percent()
            await asyncio.sleep(self.seconds)
            # By steps, so that an episode under way counts for the part of it that is done.
            episodes = (len(self.server.requests) - calls) / mean(STEPS.values())
            minutes, idle = (time.perf_counter() - started) / 60, psutil.cpu_times_percent().idle
            cpu = Counter(
                {program: used / episodes for program, used in (_cpu_seconds(processes()) - cpu).items()}
            )
            # Afterwards, since reading it takes time from the cores.
            peak = max([await _megabytes(processes()) for _ in range(MEMORY_SAMPLES)])
            if stopped := [command for command in commands if command.process.returncode is not None]:
                raise SystemExit(f"{name} stopped early:\n{stopped[0].output}")
        return Row(name, episodes / minutes, peak, cpu, idle, solved())


async def _megabytes(processes: set[psutil.Process]) -> float:
    await asyncio.sleep(0.2)
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


def _cpu_seconds(processes: set[psutil.Process]) -> Counter[str]:
    """A process that has ended is in its parent's figure."""
    seconds: Counter[str] = Counter()
    for process in processes:
        with suppress(psutil.Error):
            program = Path(process.exe()).name
            kind = "Python" if "python" in program else "Playwright" if "node" in program else "Chromium"
            times = process.cpu_times()
            seconds[kind] += times.user + times.system
            seconds["Chromium"] += times.children_user + times.children_system
    return seconds


async def forelook(race: Race, model_url: str, chromium: str, concurrency: int) -> Row:
    with tempfile.TemporaryDirectory() as out:
        line = [
            "+env=miniwob",
            f"env.tasks={','.join(STEPS)}",
            "env.instances=2000",
            "arms=react",
            f"out={out}",
        ]
        command = Command(
            *line, *served_by(model_url), f"concurrency={concurrency}", f"browser.executable={chromium}"
        )
        return await race.measure(
            f"Forelook, concurrency={concurrency}",
            [command],
            concurrency,
            lambda: [
                each.success and each.steps == STEPS[each.template]
                for each in RunFolder(Path(out)).episodes()
            ],
        )


async def browsergym(race: Race, model_url: str, chromium: str, count: int) -> Row:
    player = Path(__file__).parent / "browser_parts" / "throughput_gym.py"
    async with serve_pages() as site:
        pages = [f"{site}{task}.html" for task in STEPS]
        commands = [
            Command(chromium, model_url, *pages, program=[player], python=gym_python()) for _ in range(count)
        ]
        return await race.measure(
            f"BrowserGym, {count} processes",
            commands,
            count,
            lambda: [
                reward == "1" for each in commands for reward in re.findall(r"reward=(\S+)", each.output)
            ],
        )


def show(row: Row) -> Row:
    cpu = " + ".join(f"{row.cpu[program]:.2f}" for program in ("Chromium", "Playwright", "Python"))
    solved = f"{sum(row.solved)} of {len(row.solved)}"
    print(
        f"| {row.name} | {row.per_minute:.0f} | {row.megabytes:,.0f} MB | {cpu} "
        f"| {row.idle:.0f}% | {solved} |",
        flush=True,
    )
    return row


async def main(options: argparse.Namespace) -> None:
    async with async_playwright() as playwright:
        chromium = find_chromium(playwright)
    if chromium is None:
        raise SystemExit("No Chromium was found. Run: python -m harness.browser")
    print(
        f"{psutil.cpu_count()} cores, {psutil.cpu_percent(1):.0f}% busy before; BrowserGym {GYM_VERSION}.\n"
    )
    print("| | Episodes a minute | Peak PSS | CPU s each: Chromium + Playwright + Python | Idle | Solved |")
    print("| --- " * 6 + "|")
    race = Race(options.seconds)
    async with AsyncExitStack() as stack:
        url = await serve(stack, race.server.routes)
        ours = [show(await forelook(race, url, chromium, each)) for each in options.concurrency]
        theirs = [show(await browsergym(race, url, chromium, each)) for each in options.processes]
    if theirs:
        best, rival = (max(rows, key=lambda row: row.per_minute) for rows in (ours, theirs))
        speed, memory = best.per_minute / rival.per_minute, best.megabytes / rival.megabytes
        verdict = "met" if speed >= TARGET and memory < 1 and all(best.solved) else "missed"
        print(f"\n{best.name} against {rival.name}: {speed:.1f}× the episodes in {memory:.2f}× the memory.")
        print(f"The target, {TARGET}× in less memory, is {verdict}.")
        raise SystemExit(verdict != "met")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--concurrency", type=int, nargs="+", default=[24], help="Forelook's episodes in flight"
    )
    parser.add_argument(
        "--processes", type=int, nargs="*", default=[10, 14, 18], help="BrowserGym's counts to try"
    )
    parser.add_argument("--seconds", type=float, default=60, help="for which each is measured")
    asyncio.run(main(parser.parse_args()))

"""Whether a run loses, duplicates or pays twice for episodes. Exits with 1 if it does.

python -m benchmarks.resilience kills   # 50 times kill -9, while the model's server fails 30% of calls
python -m benchmarks.resilience ray     # a two-node cluster on loopback, also with a worker or a node killed

Each run is the real command with a scripted model, and is compared with an undisturbed local one.
"""

import argparse
import asyncio
import random
import re
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Mapping
from difflib import unified_diff
from pathlib import Path
from pprint import pformat

from aiohttp import web

from agent.records.stored import EpisodeRecord, SpanRecord
from harness.running.store import RunFolder
from tests.support.commands import Command, family, survivors
from tests.support.model_server import failure, prompt_of, role_of
from tests.support.ray_cluster import TwoNodes
from tests.support.runs import ROLES
from tests.support.shop import Shop, results, task_of

ARMS = ("react", "bo5_state")
FAILURE_RATE = 0.3
IN_FLIGHT = 4
LONGEST_PLAY_SECONDS = 2.5
"""A kill comes up to this long after a sitting's first call. Every fifth comes during the start."""


class CutShort(web.StreamResponse):
    async def prepare(self, request: web.BaseRequest) -> None:
        self.content_length, self.content_type = 1000, "application/json"
        await super().prepare(request)
        await self.write(b'{"choices": [{"message": {"content": "<action>cli')
        request.transport.close()


class UnreliableServer:
    def __init__(self, seed: int) -> None:
        self._draw = random.Random(seed)
        self.faults: Counter[str] = Counter()
        self.answered: list[dict] = []

    async def interfere(self, body: dict) -> web.StreamResponse | None:
        if self._draw.random() >= FAILURE_RATE:
            self.answered.append(body)
            return None
        fault = self._draw.choice(["429", "500", "hang", "cut body"])
        self.faults[fault] += 1
        if fault == "hang":
            await asyncio.Event().wait()
        return (
            CutShort()
            if fault == "cut body"
            else failure(int(fault), "Try again.", {"retry-after-ms": "100"})
        )


def pair_of(body: dict) -> tuple[str, str]:
    return "react" if role_of(body) == "policy" and "n" not in body else "bo5_state", task_of(body)


def finished(folder: RunFolder) -> Counter[tuple[str, str]]:
    return Counter((each.arm, each.task) for each in folder.read(EpisodeRecord) if not each.error)


async def play_out(*line: str, variables: Mapping[str, str] | None = None) -> Command:
    async with Command(*line, variables=variables) as command:
        if await command.finished():
            raise SystemExit(command.output)
    return command


def compare(folder: RunFolder, reference: RunFolder) -> dict[str, int]:
    ours, theirs, done = results(folder), results(reference), finished(folder)
    for pair in (pair for pair in theirs if ours.get(pair) != theirs[pair]):
        print(
            *unified_diff(*(pformat(each.get(pair)).splitlines() for each in (theirs, ours)), n=0), sep="\n"
        )
    return {
        "episodes missing": len(theirs.keys() - done.keys()),
        "episodes recorded twice": done.total() - len(done),
        "episodes unlike the local run's": sum(ours.get(pair) != theirs[pair] for pair in theirs),
    }


async def kills(scratch: Path, count: int, seed: int) -> Counter[str]:
    draw, server, faults = random.Random(seed), UnreliableServer(seed), Counter()
    async with Shop(scratch, ["Mug", "Cup"] * 10 * count) as shop:
        folder, shop.interfere = RunFolder(shop.out), server.interfere
        line = [*shop.line, f"arms=[{','.join(ARMS)}]", f"concurrency={IN_FLIGHT}"]
        # With fewer attempts a prediction would now and then fail for good, and change an episode's prompts.
        line += [f"models.{role}.{setting}" for role in ROLES for setting in ("timeout=2", "attempts=10")]
        start_seconds, tasks = 0.0, 0

        async def sitting(kill: bool, early: bool) -> None:
            nonlocal start_seconds
            before, asked, answered = finished(folder), len(shop.model.requests), len(server.answered)
            async with Command(*line, f"env.count={tasks}") as command:
                started = time.perf_counter()
                if kill and not early:
                    await command.reaches(lambda: len(shop.model.requests) > asked)
                    start_seconds = time.perf_counter() - started
                if kill:
                    await asyncio.sleep(draw.uniform(0, start_seconds if early else LONGEST_PLAY_SECONDS))
                    command.send(signal.SIGKILL)
                if await command.finished() != -signal.SIGKILL * kill:
                    raise SystemExit(command.output)
                faults["processes left running"] += len(await survivors(command.processes()))
            shown = set(
                re.findall(r"^\[\d+/\d+\] (\w+) (\d+): (?:solved|failed)", command.output, re.MULTILINE)
            )
            faults["finished episodes lost"] += len((before.keys() | shown) - finished(folder).keys())
            faults["calls for an episode already finished"] += sum(
                pair_of(body) in before for body in shop.model.requests[asked:]
            )
            answers = [
                (pair_of(body), prompt_of(body), body.get("seed")) for body in server.answered[answered:]
            ]
            faults["calls answered twice in one sitting"] += len(answers) - len(set(answers))

        for number in range(count):
            # Tasks are added as they are used up, so that every kill finds work under way.
            tasks = max(tasks, len(finished(folder)) // len(ARMS) + 2 * IN_FLIGHT)
            await sitting(kill=True, early=number % 5 == 4)
        between_kills = len(finished(folder))
        await sitting(kill=False, early=False)
        if any(episode.error for episode in folder.episodes()):
            await sitting(kill=False, early=False)
        calls = len(shop.model.requests)
        shop.interfere = None
        await play_out(*line, f"env.count={tasks}", f"out={scratch}/calm")
        needed = len(shop.model.requests) - calls

    recorded = sum(bool(span.usage) for span in folder.read(SpanRecord))
    faults["calls recorded but never answered"] = max(0, recorded - len(server.answered))
    faults.update(compare(folder, RunFolder(scratch / "calm")))
    print(f"{count} kills; {tasks * len(ARMS)} episodes, {between_kills} of them finished between kills.")
    print(f"{calls} calls, {server.faults.total() / calls:.0%} failed: {dict(server.faults)}.")
    print(
        f"{len(server.answered)} were answered and {recorded} are in the accounts. An undisturbed run needs "
        f"{needed}; the rest were for episodes that a kill cut short."
    )
    return faults


async def on_ray(scratch: Path) -> Counter[str]:
    faults: Counter[str] = Counter()
    async with Shop(scratch, ["Mug", "Cup", "List"] * 3 + ["Order"]) as shop, TwoNodes(scratch) as cluster:
        line = [
            *shop.line,
            f"arms=[{','.join(ARMS)}]",
            f"concurrency={IN_FLIGHT}",
            f"env.reset.url={shop.site.url}",
        ]
        await play_out(*line)
        calls = len(shop.model.requests)
        line += await cluster.settings()

        for victim in ("nothing", "worker", "node"):
            due, before = len(shop.model.requests) + calls // 3, set()

            async def kill_midway(
                body: dict, victim: str = victim, due: int = due, before: set = before
            ) -> None:
                if len(shop.model.requests) >= due and not before:
                    workers = cluster.workers()
                    before.update(*map(family, workers))
                    if victim == "worker":
                        workers[0].kill()
                    elif victim == "node":
                        cluster.kill_a_node()

            shop.interfere, folder = kill_midway, RunFolder(scratch / victim)
            command = await play_out(*line, f"out={folder.path}", variables=cluster.login)
            lost = command.output.count("A Ray worker was lost")
            redone = len({span.attempt for span in folder.read(SpanRecord) if span.arm}) - len(
                folder.episodes()
            )
            print(
                f"Killed {victim}: {len(folder.episodes())} episodes, {lost} worker lost, "
                f"{redone} played again."
            )
            faults.update(compare(folder, RunFolder(shop.out)))
            faults["kills that went unnoticed"] += lost != (victim != "nothing")
            faults["screenshots missing"] += sum(
                not (folder.path / each.screenshot).exists() for each in folder.episodes()
            )
            faults["processes left running"] += len(await survivors(before))
    return faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=["kills", "ray"])
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    # A short path, since Ray keeps sockets in it.
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        found = asyncio.run(
            kills(Path(name), options.kills, options.seed) if options.part == "kills" else on_ray(Path(name))
        )
    print("\n".join(f"{number:4} {what}" for what, number in found.items()))
    raise SystemExit(any(found.values()))

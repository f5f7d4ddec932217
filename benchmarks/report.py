"""How fast a large run's report builds and opens: `python -m benchmarks.report [EPISODES]`.

The run is synthetic, so its success rates mean nothing. It needs about 0.5 GB of disk for 1,000 episodes.
"""

import argparse
import asyncio
import json
import random
import string
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from statistics import median

from playwright.async_api import async_playwright

from agent.page import PageDiff
from agent.page.changes import Listing
from agent.records import Comparison, Score, Usage
from agent.records.stored import (
    CandidateRecord,
    EpisodeRecord,
    PromptRecord,
    SpanRecord,
    StepRecord,
    StopReason,
)
from benchmarks.processes import timed
from harness.browser import BrowserSettings
from harness.browser.chromium import launch
from harness.running.store import Manifest, RunFolder

ARMS = {
    "react": ("policy",),
    "bo5": ("policy", "ranker"),
    "bo5_state": ("policy", "world_model", "ranker"),
    "tournament_state": ("policy", "world_model", "ranker"),
}
SITES = ("shopping", "shopping_admin", "gitlab", "reddit", "map")
PAGE_LINES = 300
"""About 4,800 tokens."""
OPENINGS = 5


class Synthetic:
    def __init__(self) -> None:
        self.random = random.Random(0)
        self._vocabulary = [
            "".join(self.random.choices(string.ascii_lowercase, k=self.random.randint(2, 9)))
            for _ in range(5000)
        ]
        self._zipf = list(accumulate(1 / rank for rank in range(1, 5001)))
        roles = ("link", "button", "cell", "textbox")
        self._lines = [f"[{n}] {self.random.choice(roles)} '{self.words(4)}'" for n in range(20_000)]
        self._sentences = [self.words(30) for _ in range(2000)]

    def words(self, number: int) -> str:
        return " ".join(self.random.choices(self._vocabulary, cum_weights=self._zipf, k=number))

    def prose(self, sentences: int = 1) -> str:
        return ". ".join(self.random.choices(self._sentences, k=sentences))

    def episode(self, arm: str, number: int) -> EpisodeRecord:
        chance = 0.2 + 0.05 * list(ARMS).index(arm)
        return EpisodeRecord(
            arm=arm,
            task=str(number),
            attempt=f"{arm}-{number}",
            goal=self._sentences[number % 2000][:100],
            template=str(number // 5),
            sites=(SITES[number // 5 % len(SITES)],),
            labels={},
            started=number,
            seconds=60,
            steps=self.random.randint(3, 17),
            stop_reason=StopReason.ANSWERED,
            stop_action="send_msg_to_user('42')",
            score=Score(value=self.random.random() < chance),
        )

    def calls(self, arm: str) -> list[str]:
        repeats = {"policy": 1, "world_model": 5, "ranker": len(self.comparisons(arm))}
        return [role for role in ARMS[arm] for _ in range(repeats[role])]

    def comparisons(self, arm: str) -> list[tuple[int, list[int]]]:
        knockout = [(0, [0, 1]), (0, [2, 3]), (1, [4, 0]), (2, [0, 2])]
        return {"react": [], "tournament_state": knockout}.get(arm, [(0, [0, 3, 1, 4, 2])])

    def step(self, episode: EpisodeRecord, number: int) -> StepRecord:
        arm, lines = episode.arm, self.random.sample(self._lines, PAGE_LINES)
        page = "\n".join(lines)
        candidates = [
            CandidateRecord(
                action=(action := f"click('{line[1:].partition(']')[0]}')"),
                description=f"{action} on {line.partition(' ')[2]}",
                votes=1 if arm == "react" else 6 - index,
                reasoning=self.prose(),
                prediction=self.prose() if "world_model" in ARMS[arm] else None,
                score=None if arm == "react" else 1 / (index + 2),
            )
            for index, line in enumerate(lines[: 1 if arm == "react" else 5])
        ]
        samples = [self.prose() for _ in range(1 if arm == "react" else 20)]
        prompts = [
            PromptRecord(role="policy", shared=0, rest=f"{self.prose(12)}\n{page}\n.", replies=samples)
        ]
        prompts += [
            PromptRecord(role=role, shared=PAGE_LINES + 1, rest=self.prose(4), replies=[self.prose()])
            for role in self.calls(arm)[1:]
        ]
        comparisons = [
            Comparison(
                round=at, shown=shown, shares=[each == min(shown) for each in shown], reply=self.prose()
            )
            for at, shown in self.comparisons(arm)
        ]
        return StepRecord(
            **episode.model_dump(include={"arm", "task", "attempt", "goal"}),
            step=number,
            url=f"http://{episode.sites[0]}.test/{number}",
            page=page,
            candidates=candidates,
            rejections=[],
            comparisons=comparisons,
            pick=0,
            result=self.prose(),
            diff=PageDiff(appeared=Listing(count=40, lines=tuple(lines[:8]))),
            prompts=prompts,
        )

    def spans(self, episode: EpisodeRecord, number: int) -> list[SpanRecord]:
        keys = {**episode.model_dump(include={"arm", "task", "attempt"}), "step": number}
        usage = Usage(
            prompt_tokens=4500, cached_tokens=3000, completion_tokens=60, reasoning_tokens=0, cost=0.008
        )
        phases = [(role, role) for role in ARMS[episode.arm]]
        phases += [("browser", name) for name in ("act", "settle", "observe")]
        calls = [
            SpanRecord(**keys, kind="call", role=role, name="synthetic", seconds=1, usage=usage)
            for role in self.calls(episode.arm)
        ]
        return calls + [
            SpanRecord(**keys, kind="phase", role=role, name=name, seconds=self.random.random())
            for role, name in phases
        ]


def write_run(path: Path, episodes: int) -> None:
    folder, make = RunFolder(path), Synthetic()
    path.mkdir(parents=True)
    models = {arm: dict.fromkeys(roles, "synthetic") for arm, roles in ARMS.items()}
    folder.describe({"env": {}, "arms": {}}, Manifest(env="synthetic", models=models, versions={}))
    with folder.appending() as append:
        for task in range(episodes // len(ARMS)):
            in_flight = [make.episode(arm, task) for arm in ARMS]
            for number in range(max(episode.steps for episode in in_flight)):
                for episode in (each for each in in_flight if number < each.steps):
                    for record in (*make.spans(episode, number), make.step(episode, number)):
                        append(record)
            for episode in in_flight:
                append(episode)


def time_building(path: Path) -> float:
    seconds, cpu_seconds, megabytes = timed("report", str(path))
    print(f"built in {seconds:.1f} s ({cpu_seconds:.1f} s of CPU), with {megabytes:.0f} MB of memory")
    for name in ("steps.jsonl", "spans.jsonl", "report.html", "report_traces/*"):
        print(f"  {name}: {sum(file.stat().st_size for file in path.glob(name)) / 1e6:,.1f} MB")
    return seconds


async def time_opening(path: Path) -> float:
    slowest = 0.0
    last = json.loads((path / "episodes.jsonl").read_text().splitlines()[-1])["task"]
    places = {
        "the overview": ("", ".plots svg"),
        "the first episode": ("#view=traces", ".candidate"),
        "the last task, in two arms": (f"#task={last}&arm=bo5_state&vs=react", ".candidate"),
    }
    async with async_playwright() as playwright:
        browser = await launch(playwright, BrowserSettings())
        for name, (place, sign) in places.items():
            seconds = []
            for _ in range(OPENINGS):
                async with await browser.new_context() as context:
                    page = await context.new_page()
                    started = time.perf_counter()
                    await page.goto((path / "report.html").resolve().as_uri() + place)
                    await page.wait_for_selector(sign)
                    await page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
                    seconds.append(time.perf_counter() - started)
            print(f"opened {name} in {median(seconds):.2f} s (slowest of {OPENINGS}: {max(seconds):.2f})")
            slowest = max(slowest, median(seconds))
    return slowest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("episodes", nargs="?", type=int, default=5000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the run here, or use the one that is")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = arguments.keep or Path(scratch) / "synthetic"
        if not path.exists():
            write_run(path, arguments.episodes)
        building, opening = time_building(path), asyncio.run(time_opening(path))
    if building >= 30 or opening >= 2:
        sys.exit("Missed: the targets are 30 s to build and 2 s to open.")


if __name__ == "__main__":
    main()

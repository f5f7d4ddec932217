"""Ranks stored steps again, keeps each new ranking, and prints how it compares."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from rich.console import Console

from agent.concurrency import all_of
from agent.errors import ModelError, SetupError
from agent.records import Span
from agent.records.accounts import reporting_to
from agent.search import Decision, ranked
from harness.config.assembly import Assembly
from harness.reporting.figures.accounts import Tally
from harness.reporting.figures.run import Run
from harness.reporting.reranking.agreement import Agreement, agreement_table, bias_table
from harness.reporting.reranking.replay import Replay, replays
from harness.reporting.reranking.settings import RerankSettings, assemble, read_settings
from harness.reporting.tables import print_table
from harness.reporting.wording import counted, spending
from harness.running.store import RunFolder
from harness.terminal import plain

_FAILURES_IN_A_ROW = 10


async def rerank(
    path: Path, overrides: Sequence[str], console: Console, config_folders: Sequence[Path] = ()
) -> None:
    run = Run(RunFolder(path.expanduser()))
    settings = read_settings(run.config, overrides, config_folders)
    assembly = assemble(run.config, settings, run.folder.path)
    contested = _contested(run, list(assembly.agents))
    if (first := next(contested, None)) is None:
        raise SetupError(f"No step of {', '.join(assembly.agents)} in {path} had candidates to rank.")
    out = settings.out or run.folder.path / f"rerank-{time.strftime('%Y%m%d-%H%M%S')}.jsonl"
    if (out := out.expanduser()).exists():
        raise SetupError(f"{out} exists already. Give a new out=.")

    async with AsyncExitStack() as stack:
        stack.push_async_callback(assembly.close)
        judge = await assembly.models["ranker"].check() if "ranker" in assembly.models else None
        out.parent.mkdir(parents=True, exist_ok=True)
        jury = _Jury(assembly, settings, stack.enter_context(out.open("x", encoding="utf-8", buffering=1)))
        # The workers draw from one iterator, so that only the steps in hand are in memory.
        steps = islice(chain([first], contested), settings.limit)
        with reporting_to(jury.account):
            await all_of(jury.work_through(steps) for _ in range(settings.concurrency))

    for table in (agreement_table(jury.arms), bias_table(jury.arms)):
        if table.rows:
            print_table(console, table)
    for line in (*_remarks(run, assembly, judge, jury.paid), f"Rankings: {out}"):
        console.print(plain(line), soft_wrap=True)


def _contested(run: Run, arms: Sequence[str]) -> Iterator[Replay]:
    """Steps with a choice, but not those that a gate kept from their arm's ranker."""
    for episode, pages, steps in run.pages_and_steps(
        [episode for episode in run.episodes if episode.arm in arms]
    ):
        by_vote = not run.config["arms"][episode.arm]["ranker"]
        for replay in replays(pages, steps):
            if len(replay.candidates) > 1 and (by_vote or replay.step.candidates[0].score is not None):
                yield replay


class _Jury:
    def __init__(self, assembly: Assembly, settings: RerankSettings, out: TextIO) -> None:
        self.arms = {arm: Agreement() for arm in assembly.agents}
        self.paid = Tally()
        self._agents = assembly.agents
        self._predictions = settings.predictions
        self._out = out
        self._failures = 0

    def account(self, span: Span) -> None:
        if span.usage and not span.cached:
            self.paid.add(span.usage)

    async def work_through(self, steps: Iterator[Replay]) -> None:
        for replay in steps:
            keys = replay.step.model_dump(include={"arm", "task", "attempt", "step"})
            result = await self._rank(replay)
            self._out.write(json.dumps({**keys, "stored_pick": replay.step.pick, **result}) + "\n")

    async def _rank(self, replay: Replay) -> dict[str, Any]:
        ranker, agreement = self._agents[replay.step.arm].ranker, self.arms[replay.step.arm]
        assert ranker
        candidates = [
            each if self._predictions else replace(each, prediction=None) for each in replay.candidates
        ]
        try:
            ranking = await ranked(ranker, replay.situation, candidates)
        except ModelError as error:
            agreement.failed += 1
            self._failures += 1
            if self._failures >= _FAILURES_IN_A_ROW:
                raise SetupError(f"The judge failed on {self._failures} steps in a row: {error}") from None
            return {"error": str(error)}
        self._failures = 0
        pick = Decision(candidates, (), ranking).pick
        assert pick is not None
        agreement.add(replay.step, pick, ranking.comparisons)
        comparisons = [comparison.model_dump() for comparison in ranking.comparisons]
        return {"pick": pick, "scores": [*map(float, ranking.scores)], "comparisons": comparisons}


def _remarks(run: Run, assembly: Assembly, judge: str | None, paid: Tally) -> Iterator[str]:
    yield ""
    for arm in assembly.agents:
        stored = _ranker_name(run.config["arms"][arm]["ranker"], run.manifest.models[arm].get("ranker"))
        new = _ranker_name(
            assembly.saved["arms"][arm]["ranker"], judge if "ranker" in assembly.roles[arm] else None
        )
        yield f"{arm}: stored {stored}; new {new}"
    if paid.calls:
        yield f"{counted(paid.calls, 'call')}: {spending(paid.usage)}."


def _ranker_name(spec: dict[str, Any] | None, judge: str | None) -> str:
    return "by vote" if spec is None else spec["_target_"] + (f" with {judge}" if judge else "")

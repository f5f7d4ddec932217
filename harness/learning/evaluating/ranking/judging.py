"""Puts the pairs to one row. Each prediction and verdict is kept on disk as it comes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count
from pathlib import Path
from statistics import fmean
from time import perf_counter
from typing import Literal

from agent.actions import Noop
from agent.concurrency import all_of
from agent.errors import ContextOverflowError
from agent.page import Node, Page
from agent.protocols import Candidate, Ranking
from agent.records import Record, Span, Usage
from agent.records.accounts import reporting_to
from agent.search import ranked
from agent.situation import Situation
from harness.learning.evaluating.predictions import Forecasts, Predictions
from harness.learning.evaluating.ranking.cases import Case, Pair
from harness.learning.evaluating.ranking.rows import Row
from harness.learning.evaluating.revisit import Revisits
from harness.learning.journal import Journal, digest_of
from rankers import BestOfN, Verdict

View = Literal["thoughts", "actions", "thoughts_swapped", "actions_swapped"]
"""Whether candidates come with their thoughts, and whether in the stored order."""


class Judged(Record):
    pick: int | None
    """Of the two as shown. None for a tie, and if unreadable."""
    unreadable: str | None = None
    """The reply, if it held no verdict."""
    seconds: float
    usage: Usage


@dataclass(frozen=True)
class Outcome:
    case: Case
    predictions: Predictions | None
    verdicts: Mapping[View, Sequence[tuple[bool, Judged]]]
    """For each pair, whether it was judged right."""


class Examiner:
    def __init__(self, row: Row, views: Sequence[View], folder: Path, revisits: Revisits | None) -> None:
        self._row, self._views = row, views
        self._verdicts = Journal(folder / f"verdicts-{row.fingerprint}.jsonl", Judged)
        self._forecasts = Forecasts(row.world_model, folder, revisits) if row.world_model else None

    async def examine(
        self, cases: Sequence[Case], concurrency: int, advance: Callable[[str], None]
    ) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}

        async def work_through(waiting: Iterator[tuple[int, Case]]) -> None:
            for index, case in waiting:
                outcomes[index] = await self._outcome(case)
                advance(case.environment)

        # The workers draw from one iterator, so that only the pages in hand are in memory.
        waiting = enumerate(cases)
        await all_of(work_through(waiting) for _ in range(concurrency))
        return [outcomes[index] for index in range(len(cases))]

    async def _outcome(self, case: Case) -> Outcome:
        """A case's pairs are asked in turn, so that a server reads its page once."""
        situation = cache(case.situation)
        actions = [each.action for each in case.candidates]
        made = (
            await self._forecasts.at(case.digest, case.point, situation, actions) if self._forecasts else None
        )
        verdicts: dict[View, list[tuple[bool, Judged]]] = {view: [] for view in self._views}
        for view in self._views:
            for stored in case.pairs:
                pair = self._as_seen(stored, view, made)
                key = digest_of(case.digest, repr(pair.shown))
                if key not in self._verdicts.by_key:
                    seed = await _seed_that_keeps_the_order(int(key[:7], 16))
                    self._verdicts.add(key, await self._judge(replace(situation(), seed=seed), pair.shown))
                judged = self._verdicts.by_key[key]
                verdicts[view].append((judged.pick == pair.chosen, judged))
        return Outcome(case, made, verdicts)

    def _as_seen(self, pair: Pair, view: View, made: Predictions | None) -> Pair:
        def seen(candidate: Candidate) -> Candidate:
            stored = candidate.prediction if self._row.stored_predictions else None
            return replace(
                candidate,
                reasoning=candidate.reasoning if view.startswith("thoughts") else "",
                prediction=made.texts[str(candidate.action)] if made else stored,
            )

        pair = Pair((seen(pair.shown[0]), seen(pair.shown[1])), pair.chosen)
        return pair.swapped() if view.endswith("swapped") else pair

    async def _judge(self, situation: Situation, shown: Sequence[Candidate]) -> Judged:
        spans: list[Span] = []
        started = perf_counter()
        try:
            with reporting_to(spans.append):
                pick, unreadable = _read(await ranked(self._row.ranker, situation, list(shown)))
        except ContextOverflowError as error:  # Asking again would not help.
            pick, unreadable = None, str(error)
        usage = Usage.total(span.usage for span in spans if span.usage)
        return Judged(pick=pick, unreadable=unreadable, seconds=perf_counter() - started, usage=usage)


def _read(ranking: Ranking) -> tuple[int | None, str | None]:
    """The pick, and any unreadable reply. A mode's fallback to votes, or to the first, earns nothing."""
    compared = ranking.comparisons
    readable = [each.by_candidate for each in compared if each.shares]
    if compared and not readable:
        return None, compared[0].reply
    leads = [shares[0] - shares[1] for shares in readable if len(shares) == 2]
    first, second = ranking.scores
    if first == second or (leads and fmean(leads) == 0):
        return None, None
    return int(second > first), None


class _Silent:
    async def compare(self, situation: Situation, shown: Sequence[Candidate]) -> Verdict:
        return Verdict(None)


async def _seed_that_keeps_the_order(start: int) -> int:
    """The modes shuffle by the situation's seed. With this one, their judge sees a pair as it was given."""
    blank = Page("", "", Node("document"))
    for seed in count(start):
        ranking = await BestOfN(_Silent()).rank(Situation("", blank, seed=seed), [Candidate(Noop())] * 2)
        if list(ranking.comparisons[0].shown) == [0, 1]:
            break
    return seed

"""Three ways to get a ranking out of a judge: one list, a knockout, or every pair."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from agent.concurrency import all_of
from agent.errors import SetupError
from agent.protocols import Candidate, Ranking
from agent.records import Comparison
from agent.situation import Situation
from rankers.judge import Judge


@dataclass(frozen=True)
class _Match:
    shares: dict[int, float]
    """By candidate index."""
    comparisons: Sequence[Comparison]

    @property
    def winner(self) -> int:
        # Candidates come most voted first, so the lower index takes a tie.
        return max(sorted(self.shares), key=self.shares.__getitem__)


@dataclass(frozen=True)
class _Judged:
    judge: Judge
    both_orders: bool = False
    """Also show each comparison reversed, and average. Twice the calls, no more waiting."""

    async def _match(
        self,
        situation: Situation,
        candidates: Sequence[Candidate],
        entrants: Sequence[int],
        round_number: int = 0,
    ) -> _Match:
        shown = _shuffled(entrants, situation)
        orders = [shown, shown[::-1]] if self.both_orders else [shown]
        verdicts = await all_of(
            self.judge.compare(situation, [candidates[i] for i in order]) for order in orders
        )
        comparisons = [
            Comparison(round=round_number, shown=order, shares=verdict.shares, reply=verdict.reply)
            for order, verdict in zip(orders, verdicts, strict=True)
        ]
        readable = [each.by_candidate for each in comparisons if each.shares]
        if readable:
            return _Match({i: fmean(shares[i] for shares in readable) for i in entrants}, comparisons)
        votes = sum(candidates[i].votes for i in entrants)
        return _Match({i: candidates[i].votes / votes for i in entrants}, comparisons)


@dataclass(frozen=True)
class BestOfN(_Judged):
    """All candidates in one comparison."""

    def __post_init__(self) -> None:
        if getattr(self.judge, "pairs_only", False):
            raise SetupError(
                f"{type(self.judge).__name__} compares two candidates, and rankers.BestOfN would show it all "
                "at once. Use it in rankers.Knockout or rankers.RoundRobin."
            )

    async def rank(self, situation: Situation, candidates: Sequence[Candidate]) -> Ranking:
        match = await self._match(situation, candidates, range(len(candidates)))
        return Ranking([match.shares[i] for i in range(len(candidates))], match.comparisons)


class Knockout(_Judged):
    """Pairs play off, a round at a time. A score is the number of rounds survived."""

    async def rank(self, situation: Situation, candidates: Sequence[Candidate]) -> Ranking:
        alive = _shuffled(range(len(candidates)), situation)
        survived = [0] * len(candidates)
        comparisons: list[Comparison] = []
        while len(alive) > 1:
            bye = alive[-1:] if len(alive) % 2 else []
            pairs = zip(alive[::2], alive[1::2], strict=False)
            matches = await all_of(self._match(situation, candidates, pair, max(survived)) for pair in pairs)
            comparisons += [comparison for match in matches for comparison in match.comparisons]
            # Whoever sat out goes first, so as not to sit out again.
            alive = bye + [match.winner for match in matches]
            for index in alive:
                survived[index] += 1
        return Ranking(survived, comparisons)


class RoundRobin(_Judged):
    """Every pair at once. A score is the mean share won."""

    async def rank(self, situation: Situation, candidates: Sequence[Candidate]) -> Ranking:
        indices = range(len(candidates))
        matches = await all_of(self._match(situation, candidates, pair) for pair in combinations(indices, 2))
        scores = [fmean(match.shares[i] for match in matches if i in match.shares) for i in indices]
        return Ranking(scores, [comparison for match in matches for comparison in match.comparisons])


def _shuffled(indices: Sequence[int], situation: Situation) -> list[int]:
    return random.Random(f"{situation.seed} {sorted(indices)}").sample(sorted(indices), len(indices))

import asyncio
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.actions import Click
from agent.protocols import Candidate
from agent.search import Decision
from rankers import BestOfN, Knockout, RandomPick, RoundRobin, Verdict
from tests.support.situations import situation

MODES = [BestOfN, Knockout, RoundRobin]
FIVE = [Candidate(Click(str(index)), votes=5 - index) for index in range(5)]


class Prefers:
    def __init__(self, best):
        self.best, self.in_flight, self.most_in_flight = best, 0, 0

    async def compare(self, situation, shown):
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        await asyncio.sleep(0)
        self.in_flight -= 1
        best = self.best(shown)
        return Verdict(None if best is None else [float(each == best) for each in shown])


async def pick(ranker, candidates=FIVE, seed=0):
    return Decision(candidates, (), await ranker.rank(situation(seed=seed), candidates)).pick


@given(
    st.sampled_from(MODES),
    st.integers(2, 9).flatmap(lambda n: st.permutations(range(n))),
    st.integers(0, 99),
    st.booleans(),
)
async def test_a_consistent_judge_always_gets_its_favourite(mode, merits, seed, both_orders):
    candidates = [Candidate(Click(str(merit))) for merit in merits]
    judge = Prefers(lambda shown: max(shown, key=lambda each: each.action.bid))
    assert await pick(mode(judge, both_orders), candidates, seed) == merits.index(max(merits))


@pytest.mark.parametrize(
    ("mode", "calls", "at_once"), [(BestOfN, 1, 1), (Knockout, 4, 2), (RoundRobin, 10, 10)]
)
async def test_calls_and_how_many_overlap(mode, calls, at_once):
    judge = Prefers(lambda shown: shown[0])
    ranking = await mode(judge).rank(situation(), FIVE)
    assert (len(ranking.comparisons), judge.most_in_flight) == (calls, at_once)


@pytest.mark.parametrize(
    "ranker",
    [BestOfN(Prefers(lambda shown: shown[0])), Knockout(Prefers(lambda shown: shown[0])), RandomPick()],
)
async def test_position_favours_no_candidate_and_a_seed_repeats(ranker):
    picks = [await pick(ranker, seed=seed) for seed in range(500)]
    assert all(70 < Counter(picks)[index] < 130 for index in range(5))
    assert picks[:20] == [await pick(ranker, seed=seed) for seed in range(20)]


@pytest.mark.parametrize("mode", [Knockout, RoundRobin])
async def test_both_orders_cancel_a_judge_that_only_likes_first_place(mode):
    ranker = mode(Prefers(lambda shown: shown[0]), both_orders=True)
    assert {await pick(ranker, seed=seed) for seed in range(20)} == {0}


@pytest.mark.parametrize("mode", MODES)
async def test_unreadable_verdicts_are_kept_and_leave_it_to_the_vote(mode):
    ranker = mode(Prefers(lambda shown: None))
    assert {await pick(ranker, seed=seed) for seed in range(20)} == {0}
    assert {each.shares for each in (await ranker.rank(situation(), FIVE)).comparisons} == {None}

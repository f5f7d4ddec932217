"""Whether a reward tracks real success, and the signs that an agent is farming it."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from harness.reporting.figures.statistics import SIGNIFICANCE, Interval, wilson
from rankers.shaping import Reward

_MOST_BINS, _FEWEST = 10, 10
_DOMINANT = 0.8


class Earned(NamedTuple):
    """One episode's."""

    reward: float
    success: bool


class Bin(NamedTuple):
    reward: float
    success_rate: float
    interval: Interval
    episodes: int


def auc(*groups: Iterable[Earned]) -> float | None:
    """The chance that a solved episode earned more than a failed one of its own group. A tie counts half."""
    won = pairs = 0.0
    for group in map(list, groups):
        solved, failed = (
            sorted(each.reward for each in group if each.success is own) for own in (True, False)
        )
        won += sum(bisect_left(failed, reward) + bisect_right(failed, reward) for reward in solved) / 2
        pairs += len(solved) * len(failed)
    return won / pairs if pairs else None


def calibration(episodes: Sequence[Earned]) -> list[Bin]:
    """Success by reward, in bins of about equal size. Equal rewards share a bin."""
    rewards, solved = np.array(episodes, float).reshape(-1, 2).T
    if (count := min(len(episodes) // _FEWEST, _MOST_BINS)) < 2:
        return []
    places = np.searchsorted(np.quantile(rewards, np.arange(1, count) / count), rewards)
    bins = []
    for own in (places == place for place in np.unique(places)):
        successes, size = int(solved[own].sum()), int(own.sum())
        bins.append(Bin(float(rewards[own].mean()), successes / size, wilson(successes, size), size))
    return bins


def rise_without_success(arm: Mapping[str, Earned], baseline: Mapping[str, Earned]) -> float | None:
    """On the tasks that they share, the mean gain in reward, if it is beyond chance and solves no more."""
    shared = [np.subtract(own, baseline[task], dtype=float) for task, own in arm.items() if task in baseline]
    rewards, solved = np.reshape(shared, (-1, 2)).T
    if solved.sum() > 0 or rewards.sum() <= 0:
        return None
    from scipy.stats import wilcoxon

    return float(rewards.mean()) if wilcoxon(rewards, alternative="greater").pvalue < SIGNIFICANCE else None


def dominant(episodes: Sequence[tuple[Sequence[Reward], bool]]) -> tuple[str, float] | None:
    """The component that pays nearly all, and its share, if most of that goes to episodes that failed."""
    paid: Counter[str] = Counter()
    in_vain: Counter[str] = Counter()
    for rewards, success in episodes:
        net: Counter[str] = Counter()
        for reward in rewards:
            net.update(reward)
        kept = {component: amount for component, amount in net.items() if amount > 1e-4}
        paid.update(kept)
        in_vain.update({} if success else kept)
    if len(episodes) < _FEWEST or not paid:
        return None
    component, amount = paid.most_common(1)[0]
    share = amount / paid.total()
    return (component, share) if share >= _DOMINANT and in_vain[component] > amount / 2 else None

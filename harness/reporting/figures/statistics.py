"""Intervals and tests. `scipy.stats` would take a second to load, which is most of a small report's time."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist

import numpy as np

Interval = tuple[float, float]
Clusters = Sequence[Sequence[int]]
"""For each template, one number for each of its tasks: 1 if gained, -1 if lost, 0 if the arms agree."""

SIGNIFICANCE = 0.05
_Z = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)


def wilson(successes: float, trials: float) -> Interval:
    def lower(count: float) -> float:
        return (count + _Z**2 / 2 - _Z * sqrt(count * (1 - count / trials) + _Z**2 / 4)) / (trials + _Z**2)

    return lower(successes) if successes else 0.0, 1 - lower(
        trials - successes
    ) if successes < trials else 1.0


def clustered_rate(clusters: Sequence[Sequence[float]]) -> tuple[float, Interval]:
    """The mean of clustered scores from 0 to 1, and Wilson's interval for their effective number."""
    trials, count = sum(map(len, clusters)), len(clusters)
    rate = sum(map(sum, clusters)) / trials
    variance = sum((sum(each) - rate * len(each)) ** 2 for each in clusters) / trials**2
    worth = min(max(rate * (1 - rate) / variance, count), trials) if variance > 1e-12 else count
    return rate, wilson(rate * worth, worth)


def clustered_interval(clusters: Clusters) -> Interval | None:
    """For the mean difference, with templates as the units that were sampled. None if there is only one.

    The usual cluster-robust interval shrinks to nothing when a few templates happen to agree. So, as Agresti
    and Min (2005) do with single pairs, this adds half a template to each cell of the two-by-two table.
    """
    from scipy.special import stdtrit

    if len(clusters) < 2:
        return None
    sizes, sums = np.array([len(each) for each in clusters]), np.array([sum(each) for each in clusters])
    # The size of the template that a typical task is in, so that a few large templates count as few.
    typical = (sizes**2).sum() / sizes.sum()
    padded = sizes.sum() + 2 * typical
    centre = sums.sum() / padded
    added = typical * (np.array([1, -1, 0, 0]) - centre)
    error = np.sqrt(((sums - centre * sizes) ** 2).sum() + (added**2).sum() / 2) / padded
    margin = error * stdtrit(max(sizes.sum() / typical - 1, 1), 1 - SIGNIFICANCE / 2)
    return max(-1.0, float(centre - margin)), min(1.0, float(centre + margin))


def sign_flip_test(clusters: Clusters) -> float:
    """The exact two-sided p-value, over every way of swapping the two arms within whole templates.

    With one task to a template, this is McNemar's exact test.
    """
    sums = [sum(each) for each in clusters]
    chances = np.ones(1)
    for size in filter(None, map(abs, sums)):
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    totals = 2 * np.arange(len(chances)) - (len(chances) - 1)
    return min(1.0, float(chances[abs(totals) >= abs(sum(sums))].sum()))


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values corrected for being one of so many, in the order given."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(1.0, float(value)) for value in corrected]

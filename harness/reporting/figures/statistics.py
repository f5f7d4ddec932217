"""Intervals and tests. SciPy is imported on first use, which spares a run its load until the end."""

from collections.abc import Sequence

import numpy as np

Interval = tuple[float, float]
Clusters = Sequence[Sequence[int]]
"""For each template, one number for each of its tasks: 1 if gained, -1 if lost, 0 if the arms agree."""

SIGNIFICANCE = 0.05


def wilson(successes: int, trials: int) -> Interval:
    from scipy.stats import binomtest

    interval = binomtest(successes, trials).proportion_ci(1 - SIGNIFICANCE, method="wilson")
    return float(interval.low), float(interval.high)


def clustered_rate(sums: Sequence[float], sizes: Sequence[int]) -> tuple[float, Interval]:
    """The mean of clustered scores from 0 to 1, and Wilson's interval for their effective number."""
    from scipy.stats import norm

    trials, clusters = sum(sizes), len(sizes)
    rate = sum(sums) / trials
    variance = sum((won - rate * size) ** 2 for won, size in zip(sums, sizes, strict=True)) / trials**2
    worth = min(max(rate * (1 - rate) / variance, clusters), trials) if variance > 1e-12 else clusters
    pull = norm.ppf(1 - SIGNIFICANCE / 2) ** 2 / worth
    centre, margin = rate + pull / 2, np.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return rate, (
        max(0.0, float(centre - margin) / (1 + pull)),
        min(1.0, float(centre + margin) / (1 + pull)),
    )


def clustered_interval(clusters: Clusters) -> Interval | None:
    """For the mean difference, with templates as the units that were sampled. None if there is only one.

    The usual cluster-robust interval shrinks to nothing when a few templates happen to agree. So, as Agresti
    and Min (2005) do with single pairs, this adds half a template to each cell of the two-by-two table.
    """
    from scipy.stats import t

    if len(clusters) < 2:
        return None
    sizes, sums = np.array([len(each) for each in clusters]), np.array([sum(each) for each in clusters])
    # The size of the template that a typical task is in, so that a few large templates count as few.
    typical = (sizes**2).sum() / sizes.sum()
    padded = sizes.sum() + 2 * typical
    centre = sums.sum() / padded
    added = typical * (np.array([1, -1, 0, 0]) - centre)
    error = np.sqrt(((sums - centre * sizes) ** 2).sum() + (added**2).sum() / 2) / padded
    margin = error * t.ppf(1 - SIGNIFICANCE / 2, max(sizes.sum() / typical - 1, 1))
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

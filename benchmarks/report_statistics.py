"""How often intervals and tests mislead, by simulation: `python benchmarks/report_statistics.py`."""

import numpy as np

from harness.reporting.figures.statistics import SIGNIFICANCE, clustered_interval, sign_flip_test

RUNS = 1000
DESIGNS = {
    "165 templates of 1 task": [1] * 165,
    "10 of 1": [1] * 10,
    "3 of 5": [5] * 3,
    "10 of 5": [5] * 10,
    "30 of 5": [5] * 30,
    "32 of 1, 2, 3 or 20": [1, 2, 3, 20] * 8,
}
GAINED_AND_LOST = [(0.1, 0.1), (0.4, 0.4), (0.3, 0.05), (0.15, 0.001)]
CORRELATIONS = (0.001, 0.5, 0.9)
"""Between the tasks of one template."""

generator = np.random.default_rng(0)


def simulated(sizes: list[int], gained: float, lost: float, correlation: float) -> list[list[int]]:
    weights = np.array([gained, lost, 1 - gained - lost]) * (1 / correlation - 1)
    counts = generator.multinomial(sizes, generator.dirichlet(weights, len(sizes)))
    return [[1] * ups + [-1] * downs + [0] * ties for ups, downs, ties in counts.tolist()]


def covers(clusters: list[list[int]], truth: float) -> bool:
    interval = clustered_interval(clusters)
    return interval is not None and interval[0] <= truth <= interval[1]


def main() -> None:
    print(f"{'':26}{'coverage':>14}{'false alarms, at most':>24}")
    for name, sizes in DESIGNS.items():
        coverage, alarms = [], []
        for gained, lost in GAINED_AND_LOST:
            for correlation in CORRELATIONS:
                runs = [simulated(sizes, gained, lost, correlation) for _ in range(RUNS)]
                coverage.append(np.mean([covers(run, gained - lost) for run in runs]))
                if gained == lost:
                    alarms.append(np.mean([sign_flip_test(run) < SIGNIFICANCE for run in runs]))
        print(f"{name:26}{f'{min(coverage):.1%}-{max(coverage):.1%}':>14}{max(alarms):>24.1%}")


if __name__ == "__main__":
    main()

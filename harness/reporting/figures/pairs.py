"""Two arms compared task by task."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations

from agent.records import Record
from agent.records.stored import EpisodeRecord
from harness.reporting.figures.statistics import Interval, clustered_interval, holm, sign_flip_test

Played = Mapping[str, EpisodeRecord]
"""One arm's episodes, by task."""


class Pair(Record):
    """`arm` minus `baseline`, over the tasks that both have played. An error counts as a failure."""

    arm: str
    baseline: str
    tasks: int
    templates: int
    gained: int
    """Tasks that only `arm` solved."""
    lost: int
    difference: float
    interval: Interval | None
    """At 95%, clustered by template. None with a single template."""
    p_value: float
    p_holm: float = 1
    """Corrected for the number of pairs."""


def all_pairs(arms: Mapping[str, Played]) -> list[Pair]:
    """Each arm against every earlier one that shares a task with it."""
    pairs = [
        _pair(arm, baseline, clusters)
        for baseline, arm in combinations(arms, 2)
        if (clusters := _differences(arms[arm], arms[baseline]))
    ]
    corrected = holm([pair.p_value for pair in pairs])
    return [pair.model_copy(update={"p_holm": p}) for pair, p in zip(pairs, corrected, strict=True)]


def _differences(arm: Played, baseline: Played) -> list[list[int]]:
    clusters: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for task, episode in arm.items():
        if task in baseline:
            cluster = ("template", episode.template) if episode.template else ("task", task)
            clusters[cluster].append(episode.success - baseline[task].success)
    return list(clusters.values())


def _pair(arm: str, baseline: str, clusters: list[list[int]]) -> Pair:
    differences = [difference for cluster in clusters for difference in cluster]
    return Pair(
        arm=arm,
        baseline=baseline,
        tasks=len(differences),
        templates=len(clusters),
        gained=differences.count(1),
        lost=differences.count(-1),
        difference=sum(differences) / len(differences),
        interval=clustered_interval(clusters),
        p_value=sign_flip_test(clusters),
    )

"""Who solved what: by site, and arm against arm."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from agent.records.stored import EpisodeRecord
from harness.reporting.figures.pairs import Pair
from harness.reporting.figures.statistics import SIGNIFICANCE
from harness.reporting.figures.study import Arm, Study
from harness.reporting.sections.results import arms_table
from harness.reporting.tables import Link, Table
from harness.reporting.wording import counted, one_line, outcome, p_value, share

_MOST_GROUPS = 6
_FEWEST_DECISIVE = 6
"""With five templates all one way, the exact p-value is still 0.0625."""


def brief_pairs_table(study: Study) -> Table:
    rows = [
        [
            versus(pair),
            f"+{pair.gained} -{pair.lost} of {pair.tasks}",
            difference(pair),
            p_value(pair.p_value),
        ]
        for pair in study.main_pairs
    ]
    columns = ["", "tasks", "points (95% interval)", "p"]
    return Table("Paired differences", columns, rows, notes=_too_few(study.main_pairs))


def pairs_table(study: Study) -> Table:
    rows = [
        [
            versus(pair),
            reading(pair),
            difference(pair),
            *map(str, (pair.gained, pair.lost, pair.tasks, pair.templates)),
            *map(p_value, (pair.p_value, pair.p_holm)),
        ]
        for pair in study.pairs
    ]
    columns = ["", "reading", "points (95% interval)", "gained", "lost", "tasks", "templates", "p", "Holm p"]
    method = (
        "Over the tasks that both arms have played, with errors as failures. The interval and the exact "
        "test take a template's tasks as one unit. The reading rests on Holm's p, which allows for the "
        "number of pairs."
    )
    return Table("Paired differences", columns, rows, 2, [method, *_too_few(study.pairs)])


def versus(pair: Pair) -> str:
    return f"{pair.arm} vs {pair.baseline}"


def difference(pair: Pair) -> str:
    low, high = pair.interval or (0, 0)
    interval = f"{round(low * 100):+} to {round(high * 100):+}" if pair.interval else "one template"
    return f"{pair.difference * 100:+.1f} ({interval})"


def reading(pair: Pair) -> str:
    return "not settled" if pair.p_holm >= SIGNIFICANCE else "better" if pair.difference > 0 else "worse"


def _too_few(pairs: Sequence[Pair]) -> list[str]:
    most = max((pair.templates for pair in pairs), default=_FEWEST_DECISIVE)
    warning = f"With {counted(most, 'template')}, no difference can reach p < {SIGNIFICANCE}."
    return [warning] if most < _FEWEST_DECISIVE else []


def sites_table(study: Study) -> Table:
    sites = sorted({episode.site for _, _, episode in study.episodes()})
    cells = {site or "no site": [_solved_on(site, arm) for arm in study.arms] for site in sites if any(sites)}
    return arms_table("Success by site", study.arms, cells)


def _solved_on(site: str, arm: Arm) -> str | None:
    solved = _solved(arm, lambda episode: episode.site == site)
    return solved and Link(solved, view="traces", site=site, only=arm.label)


def _solved(arm: Arm, counts: Callable[[EpisodeRecord], bool]) -> str | None:
    solved = [episode.success for episode in arm.played.values() if counts(episode)]
    return share(sum(solved), len(solved)) if solved and arm.run.scored else None


def labels_table(study: Study) -> Table:
    """By each label that divides the tasks into a few groups, such as seen and unseen templates."""
    values = defaultdict(set)
    for episode in study.tasks.values():
        for label, value in episode.labels.items():
            values[label].add(value)
    cells = {
        f"{label}: {value}": [_solved_with(label, value, arm) for arm in study.arms]
        for label, own in values.items()
        if 1 < len(own) <= _MOST_GROUPS
        for value in sorted(own)
    }
    return arms_table("Success by label", study.arms, cells)


def _solved_with(label: str, value: str, arm: Arm) -> str | None:
    return _solved(arm, lambda episode: episode.labels.get(label) == value)


def flips_table(study: Study) -> Table:
    """The tasks that some arms solved and others did not."""
    arms = [arm for arm in study.arms if arm.run.scored]
    rows = []
    for task, example in study.tasks.items():
        solved = {arm.label: arm.played[task].success for arm in arms if task in arm.played}
        if len(set(solved.values())) < 2:
            continue
        # Each cell opens its episode beside the first one that ended the other way.
        rival = {not success: label for label, success in reversed(solved.items())}
        cells = [
            Link(outcome(arm.played[task]), task=task, arm=arm.label, vs=rival[solved[arm.label]])
            if arm.label in solved
            else ""
            for arm in arms
        ]
        rows.append([task, one_line(example.goal, 120), *cells])
    columns = ["task", "goal", *(arm.label for arm in arms)]
    return Table("Tasks that flipped", columns, rows, len(columns), listing=True)

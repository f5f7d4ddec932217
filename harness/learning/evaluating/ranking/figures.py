"""From verdicts to Pairwise and BoN accuracy, their mean over environments, and a table."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from agent.records import Usage
from harness.learning.evaluating.predictions import prediction_figures
from harness.learning.evaluating.ranking.judging import Outcome, View
from harness.learning.evaluating.rows import percent
from harness.reporting.figures.statistics import clustered_rate
from harness.reporting.tables import Table

Figures = dict[str, Any]
_COUNTS = ("states", "pairs", "faults")


def figures_of(outcomes: Sequence[Outcome], views: Sequence[View], whole_tasks: bool) -> Figures:
    """One environment's. The first view's are at the top, and the others' under `views`."""
    figures = _accuracy(outcomes, views[0], whole_tasks)
    if made := [each.predictions for each in outcomes if each.predictions]:
        seconds = fmean(max(each.seconds, default=0) for each in made)
        figures["predictions"] = prediction_figures(made) | {"seconds": seconds}
    return figures | {"views": {view: _accuracy(outcomes, view, whole_tasks) for view in views[1:]}}


def _accuracy(outcomes: Sequence[Outcome], view: View, whole_tasks: bool) -> Figures:
    # A task's steps are alike, so where tasks are known it is they that count as samples.
    tasks: defaultdict[str, defaultdict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for each in outcomes:
        marks = [right for right, _ in each.verdicts[view]]
        tasks[each.case.task or each.case.state][each.case.state] += marks
    clusters = [list(states.values()) for states in tasks.values()]
    states = [state for cluster in clusters for state in cluster]
    judged = [verdict for each in outcomes for _, verdict in each.verdicts[view]]
    usage = Usage.total(each.usage for each in judged).model_dump(
        include={"prompt_tokens", "completion_tokens", "cost"}
    )
    figures = {
        **_rate("pairwise", ([right for state in cluster for right in state] for cluster in clusters)),
        **_rate("bon", (list(map(all, cluster)) for cluster in clusters)),
        "mrr": fmean(1 / (1 + state.count(False)) for state in states),
        "states": len(states),
        "pairs": len(judged),
        "unreadable": fmean(each.unreadable is not None for each in judged),
        "ties": fmean(each.pick is None and each.unreadable is None for each in judged),
        "picks_first": fmean(each.pick == 0 for each in judged),
        "seconds": fmean(each.seconds for each in judged),
        **{name: total and total / len(judged) for name, total in usage.items()},
    }
    if whole_tasks:
        figures["trajectory"] = fmean(all(map(all, cluster)) for cluster in clusters)
    return figures


def _rate(name: str, clusters: Iterable[Sequence[bool]]) -> Figures:
    marks = list(clusters)
    rate, interval = clustered_rate(marks)
    return {name: rate, f"{name}_interval": list(interval)}


def macro(parts: Sequence[Figures]) -> Figures:
    """The unweighted mean. On each side, the environments' margins add as independent errors do."""
    mean: Figures = {}
    for name, first in parts[0].items():
        values = [part[name] for part in parts]
        if isinstance(first, dict):
            mean[name] = macro(values)
        elif name.endswith("_interval"):
            rates = [part[name.removesuffix("_interval")] for part in parts]
            lows, highs = zip(*values, strict=True)
            below, above = (math.dist(rates, ends) / len(parts) for ends in (lows, highs))
            mean[name] = [fmean(rates) - below, fmean(rates) + above]
        elif name in _COUNTS:
            mean[name] = sum(values)
        else:
            mean[name] = None if None in values else fmean(values)
    return mean


def rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: rounded(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(rounded, value))
    return float(f"{value:.4g}") if isinstance(value, float) else value


def table(environment: str, by_row: Mapping[str, Figures]) -> Table:
    rows = [
        [
            name,
            view,
            _percent(part, "pairwise"),
            _percent(part, "bon"),
            f"{part['unreadable']:.0%}",
            f"{part['picks_first']:.0%}",
            f"{1000 * part['seconds']:,.1f}",
            " + ".join(_whole(part[kind]) for kind in ("prompt_tokens", "completion_tokens")),
        ]
        for name, row in by_row.items()
        for view, part in {row["view"]: row, **row["views"]}.items()
    ]
    first = next(iter(by_row.values()))
    notes = [f"{first['pairs']:,} pairs at {first['states']:,} states; ms and tokens are means for a pair"]
    notes += [
        f"{name}: {faults} predictions failed. The same command tries them again."
        for name, row in by_row.items()
        if (faults := row.get("predictions", {}).get("faults"))
    ]
    columns = ["", "view", "Pairwise", "BoN", "unreadable", "picks first", "ms", "tokens"]
    return Table(environment, columns, rows, text_columns=2, notes=notes)


def _percent(part: Figures, name: str) -> str:
    return percent(part[name], part[f"{name}_interval"])


def _whole(tokens: float | None) -> str:
    return "?" if tokens is None else f"{tokens:,.0f}"

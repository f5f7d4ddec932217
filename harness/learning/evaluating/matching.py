"""Scores world models by predicted-state matching, side by side on the same decision points."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Annotated, Any, Literal

from pydantic import PositiveInt
from rich.console import Console

from agent.actions import parse_action
from agent.concurrency import all_of
from agent.dataset import DataSet
from agent.errors import SetupError
from agent.files import write_whole
from agent.models.settings import ModelSettings
from agent.settings import AsList
from harness.config.schema import Component
from harness.learning.evaluating.predictions import (
    Forecasts,
    Predictions,
    open_world_model,
    prediction_figures,
)
from harness.learning.evaluating.revisit import Revisits
from harness.learning.evaluating.rows import chosen_rows, percent
from harness.learning.matchers import open_matcher
from harness.learning.progress import counting
from harness.learning.recipes import UserPath
from harness.reporting.figures.statistics import clustered_rate
from harness.reporting.tables import Table, print_table
from harness.terminal import plain
from world_model.branching import KIND, Point
from world_model.matching import Matcher, match

_MOST_BRANCHES = 5
"""As many as a step of search has."""
_SECOND_POINTS = 15
Figures = dict[str, Any]


@dataclass(kw_only=True)
class Matching:
    data: UserPath
    out: UserPath | None = None
    """By default `matching.json` in the data set's folder."""
    rows: dict[str, Component]
    only: Annotated[list[str], AsList] = field(default_factory=list)
    """The rows to score. By default, all."""
    split: Literal["held_out", "validation"] = "held_out"
    """Tune on `validation`, which leaves the unseen kinds of page alone too."""
    points: PositiveInt | None = None
    """The most decision points from each site. Half as many of unseen kinds are added."""
    matcher: ModelSettings | None = None
    """By default the programmatic judge."""
    second_matcher: ModelSettings | None = None
    """Judges the first few points of each site again."""

    async def run(self, console: Console) -> None:
        specs = chosen_rows(self.rows, self.only)
        data = DataSet(self.data, KIND)
        groups = self._sample(data)
        points = [point for group in groups.values() for point in group]
        figures: defaultdict[str, dict[str, Figures]] = defaultdict(dict)
        async with AsyncExitStack() as stack:
            rows = {name: await open_world_model(spec, ["rows", name], stack) for name, spec in specs.items()}
            for row in rows.values():
                row.require_new(
                    (point.state for point in points), f"Make it from the training split of {self.data}."
                )
            judges = [await open_matcher(self.matcher, stack)]
            judges += [await open_matcher(self.second_matcher, stack)] if self.second_matcher else []
            revisits = Revisits(data, stack)
            for name, row in rows.items():
                made = await _predict_all(
                    Forecasts(row, data.folder / "predictions", revisits), points, data, name, console
                )
                for site in dict.fromkeys(site for site, _ in groups):
                    scored = await self._figures(groups, site, made, judges, data)
                    figures[site][name] = {**scored, "split": self.split, "model": row.name}
        out = self.out or data.folder / "matching.json"
        write_whole(out, json.dumps(figures, indent=2) + "\n")
        for site, by_row in figures.items():
            print_table(console, _table(site, by_row))
        console.print(plain(f"\nWritten to {out}"), soft_wrap=True)

    def _sample(self, data: DataSet) -> dict[tuple[str, str], list[Point]]:
        """By site and split. The file's order is that of a hash."""
        groups: defaultdict[tuple[str, str], list[Point]] = defaultdict(list)
        most = {self.split: self.points} | (
            {"unseen": self.points and (self.points + 1) // 2} if self.split == "held_out" else {}
        )
        for point in data.read(Point):
            if point.split in most:
                real = [branch for branch in point.branches if not branch.blocked]
                short = point.model_copy(update={"branches": real[:_MOST_BRANCHES]})
                if short.pairs():
                    groups[point.site, point.split].append(short)
        sites = [site for site, split in groups if split == self.split]
        if not sites:
            raise SetupError(
                f"{self.data} has no {self.split} decision points. Explore more, and mine it again."
            )
        return {(site, split): groups[site, split][: most[split]] for site in sites for split in most}

    async def _figures(
        self,
        groups: Mapping[tuple[str, str], Sequence[Point]],
        site: str,
        made: Mapping[str, Predictions],
        judges: Sequence[tuple[str, Matcher]],
        data: DataSet,
    ) -> Figures:
        points = groups[site, self.split]
        own = [made[point.state] for point in points]
        seconds = round(fmean([wait for each in own for wait in each.seconds] or [0]), 5)
        figures = (
            await _accuracy(judges[0], points, made, data) | prediction_figures(own) | {"seconds": seconds}
        )
        if unseen := groups.get((site, "unseen")):
            figures["unseen"] = await _accuracy(judges[0], unseen, made, data)
        for judge in judges[1:]:
            figures["second"] = await _accuracy(judge, points[:_SECOND_POINTS], made, data)
        return figures


async def _predict_all(
    forecasts: Forecasts, points: Sequence[Point], data: DataSet, row: str, console: Console
) -> dict[str, Predictions]:
    """By state. One point at a time, so that none lengthens another's wait."""
    made = {}
    with counting(console, f"points, {row}", len(points)) as advance:
        for point in points:
            situation = partial(data.situation, point.goal, point.way, point.state)
            actions = [parse_action(branch.action) for branch in point.branches]
            made[point.state] = await forecasts.at(
                f"{data.description.digest} {point.state}", point, situation, actions
            )
            advance(point.site)
    return made


async def _accuracy(
    judge: tuple[str, Matcher], points: Sequence[Point], made: Mapping[str, Predictions], data: DataSet
) -> Figures:
    name, matcher = judge
    scores = [
        await all_of(
            match(
                matcher, made[point.state].texts[real.action], data.page(real.after), data.page(other.after)
            )
            for real, other in point.pairs()
        )
        for point in points
    ]
    rate, interval = clustered_rate(scores)
    return {
        "accuracy": round(rate, 4),
        "interval": [round(end, 4) for end in interval],
        "points": len(points),
        "pairs": sum(map(len, scores)),
        "judge": name,
    }


def _table(site: str, by_row: Mapping[str, Figures]) -> Table:
    first = next(iter(by_row.values()))
    parts = {"accuracy": "", "unseen kinds": "unseen", "second judge": "second"}
    parts = {label: key for label, key in parts.items() if not key or key in first}
    rows = [
        [
            name,
            *(
                percent(part["accuracy"], part["interval"])
                for part in (row.get(key, row) for key in parts.values())
            ),
            f"{row['tokens']:.1f}",
            f"{1000 * row['seconds']:,.1f}",
            f"{row['unknown']:.0%}",
        ]
        for name, row in by_row.items()
    ]
    notes = [
        f"{label}: {part['pairs']:,} pairs at {part['points']:,} decision points; judge: {part['judge']}"
        for label, part in ((label, first.get(key, first)) for label, key in parts.items())
    ]
    notes += [f"{name}: {row['model']}" for name, row in by_row.items() if row["model"]]
    notes += [f"{name}: {row['faults']} predictions failed" for name, row in by_row.items() if row["faults"]]
    return Table(site, ["", *parts, "tokens", "ms", "don't know"], rows, notes=notes)

"""Scores rankers side by side on the same pairs, in the same order."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field, PositiveInt
from rich.console import Console

from agent.dataset import DataSet
from agent.errors import EpisodeError, SetupError
from agent.files import write_whole
from agent.settings import AsList
from harness.config.schema import Component
from harness.learning.evaluating.ranking.benchmarks import benchmark_cases
from harness.learning.evaluating.ranking.cases import Case, own_cases
from harness.learning.evaluating.ranking.figures import Figures, figures_of, macro, rounded, table
from harness.learning.evaluating.ranking.judging import Examiner, Outcome, View
from harness.learning.evaluating.ranking.rows import Row, open_row
from harness.learning.evaluating.revisit import Revisits
from harness.learning.evaluating.rows import chosen_rows
from harness.learning.journal import digest_of
from harness.learning.progress import counting
from harness.learning.recipes import UserPath
from harness.reporting.tables import print_table
from harness.terminal import plain
from rankers.preferences.examples import KIND, Split

_BENCHMARK_SUFFIXES = (".jsonl", ".gz", ".parquet")
_SERVED_CONCURRENCY = 16


@dataclass(kw_only=True)
class RankerScores:
    data: UserPath
    """A preference set's folder, a benchmark's file, or a folder of its Parquet files."""
    out: UserPath
    rows: Annotated[dict[str, Component], Field(min_length=1)]
    only: Annotated[list[str], AsList] = field(default_factory=list)
    """The rows to score. By default, all."""
    split: Split = "held_out"
    """Of a preference set."""
    states: PositiveInt | None = None
    """The most from each environment."""
    views: Annotated[list[View], AsList] = field(default_factory=list)
    """The first gives the headline. By default, a benchmark's has thoughts and a preference set's has not."""
    concurrency: PositiveInt | None = None
    """States in flight. By default 16, or 1 for a row whose model runs in this process."""

    async def run(self, console: Console) -> None:
        specs = chosen_rows(self.rows, self.only)
        own, cases = self._read()
        cases = self._sample(cases)
        views = list(dict.fromkeys(self.views or _usual_views(cases)))
        kept = self.out.with_name(f"{self.out.stem}-verdicts")
        figures: defaultdict[str, dict[str, Figures]] = defaultdict(dict)
        async with AsyncExitStack() as stack:
            rows = {name: await open_row(spec, ["rows", name], stack) for name, spec in specs.items()}
            for name, row in rows.items():
                self._require_inputs(name, row, cases)
            revisits = Revisits(own, stack) if own else None
            for name, row in rows.items():
                at_once = self._concurrency(row)
                try:
                    with counting(console, f"states, {name}", len(cases)) as advance:
                        outcomes = await Examiner(row, views, kept, revisits).examine(cases, at_once, advance)
                except EpisodeError as error:
                    raise SetupError(f"The row {name} stopped: {error} The same command goes on.") from error
                about = {
                    "view": views[0],
                    "model": row.model,
                    "world_model": row.world_model.name if row.world_model else None,
                    "stored_predictions": row.stored_predictions,
                    "concurrency": at_once,
                }
                for environment, scored in self._by_environment(outcomes, views).items():
                    figures[environment][name] = about | rounded(scored)
        write_whole(self.out, json.dumps(figures, indent=2) + "\n")
        for environment, by_row in figures.items():
            print_table(console, table(environment, by_row))
        models = [f"{name}: {', with '.join(_models(row))}" for name, row in rows.items() if _models(row)]
        console.print(plain("\n".join(["", *models, f"Written to {self.out}"])), soft_wrap=True)

    def _read(self) -> tuple[DataSet | None, list[Case]]:
        is_file = self.data.is_file() or self.data.suffix.lower() in _BENCHMARK_SUFFIXES
        if files := [self.data] if is_file else sorted(self.data.glob("*.parquet")):
            return None, benchmark_cases(files)
        own = DataSet(self.data, KIND)
        if cases := list(own_cases(own, self.split)):
            return own, cases
        raise SetupError(f"{self.data} has no {self.split} pairs. Mine more, or give another split=.")

    def _sample(self, cases: Sequence[Case]) -> list[Case]:
        """In the order of a hash, since files come sorted by site and task."""
        states = defaultdict(set)
        for case in cases:
            states[case.environment].add(case.state)
        taken = {state for each in states.values() for state in sorted(each, key=digest_of)[: self.states]}
        return [case for case in cases if case.state in taken]

    def _require_inputs(self, name: str, row: Row, cases: Sequence[Case]) -> None:
        if row.stored_predictions and not any(each.prediction for case in cases for each in case.candidates):
            raise SetupError(
                f"The row {name} asks for stored predictions, and {self.data} has none. Give it a "
                "world_model instead, or leave it out with only=[...]."
            )
        if row.world_model:
            states = (case.point.state for case in cases if case.point)
            row.world_model.require_new(
                states, f"Give the row {name} one that has not, or a memory as_if_new=true."
            )
        if row.world_model and row.world_model.peeks and cases[0].point is None:
            raise SetupError(f"The row {name} peeks, which needs a live site, and a benchmark has none.")

    def _concurrency(self, row: Row) -> int:
        if row.world_model and row.world_model.peeks:  # Visits would share one site.
            return 1
        return self.concurrency or (1 if row.one_at_a_time else _SERVED_CONCURRENCY)

    def _by_environment(self, outcomes: Sequence[Outcome], views: Sequence[View]) -> dict[str, Figures]:
        groups = defaultdict(list)
        for outcome in outcomes:
            groups[outcome.case.environment].append(outcome)
        whole_tasks = self.states is None and outcomes[0].case.task is not None
        figures = {name: figures_of(groups[name], views, whole_tasks) for name in sorted(groups)}
        return figures | ({"macro": macro(list(figures.values()))} if len(figures) > 1 else {})


def _usual_views(cases: Sequence[Case]) -> list[View]:
    if not any(each.reasoning for case in cases for each in case.candidates):
        return ["actions", "actions_swapped"]
    return ["thoughts", "thoughts_swapped", "actions"]


def _models(row: Row) -> list[str]:
    return [name for name in (row.model, row.world_model and row.world_model.name) if name]

"""From the study's runs to the small files that stand behind its published figures."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field
from rich.console import Console

from agent.errors import SetupError
from agent.files import write_whole
from agent.settings import AsList
from harness.learning.evaluating.study.chart import chart
from harness.learning.evaluating.study.figures import Findings
from harness.learning.recipes import UserPath
from harness.reporting.figures.run import Run
from harness.reporting.figures.summary import Summary
from harness.reporting.formats.spreadsheets import as_csv
from harness.reporting.tables import Table, print_table
from harness.reporting.wording import NOT_APPLICABLE, share
from harness.running.store import RunFolder
from harness.terminal import plain


@dataclass(kw_only=True)
class PublishStudy:
    runs: Annotated[list[UserPath], AsList, Field(min_length=1)]
    out: UserPath
    """It gets a folder for each run, of the same name."""
    headline: Annotated[list[str], AsList, Field(min_length=1)]
    """The arms to draw, for each run in `out` that has them all."""

    async def run(self, console: Console) -> None:
        runs = {path.resolve().name: Run(RunFolder(path)) for path in self.runs}
        if len(runs) < len(self.runs):
            raise SetupError("Two of the runs' folders have the same name. Rename one.")
        for run in runs.values():
            if not (run.episodes and run.scored):
                raise SetupError(f"{run.folder.path} has no scored episode yet.")
            if len({frozenset(run.played_by(arm)) for arm in run.manifest.models}) > 1:
                counts = ", ".join(f"{arm} {len(run.played_by(arm))}" for arm in run.manifest.models)
                raise SetupError(
                    f"The arms of {run.folder.path} have not played the same tasks ({counts}), so their "
                    "rates cannot stand side by side. Finish the run first."
                )
        for name, run in runs.items():
            findings, folder = Findings(run), self.out / name
            figures = findings.figures()
            write_whole(folder / "summary.json", run.summary.model_dump_json(indent=2) + "\n")
            write_whole(folder / "outcomes.csv", as_csv(findings.outcomes()))
            write_whole(folder / "findings.json", json.dumps(figures, indent=2) + "\n")
            for table in _tables(name, figures):
                print_table(console, table)
        published = {
            file.parent.name: Summary.model_validate_json(file.read_bytes())
            for file in sorted(self.out.glob("*/summary.json"))
        }
        drawn = {name: own for name, own in published.items() if own.arms.keys() >= {*self.headline}}
        if drawn:
            write_whole(self.out / "success.svg", chart(drawn, self.headline))
        console.print(plain(f"\nWritten to {self.out}"), soft_wrap=True)


def _tables(name: str, figures: dict[str, Any]) -> Iterator[Table]:
    arms = figures["all"]["arms"]
    rows = [
        [
            arm,
            *(_solved(group["arms"].get(arm)) for group in figures.values()),
            NOT_APPLICABLE if own["right_action_offered"] is None else f"{own['right_action_offered']:.1%}",
        ]
        for arm, own in arms.items()
    ]
    yield Table(name, ["", *figures, "right action offered"], rows)
    causes = sum((Counter(own["failures"]) for own in arms.values()), Counter[str]())
    rows = [
        [cause, *(str(own["failures"].get(cause, 0)) for own in arms.values())]
        for cause, _ in causes.most_common()
    ]
    yield Table("failures by cause", ["", *arms], rows)


def _solved(arm: dict[str, Any] | None) -> str:
    return share(arm["successes"], arm["episodes"]) if arm else NOT_APPLICABLE

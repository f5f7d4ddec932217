"""The two figures of the learning loop: whether shaping tracks success, and what the policy has gained."""

import json
from dataclasses import dataclass
from typing import Any

from rich.console import Console

from agent.errors import SetupError
from agent.files import write_whole
from agent.records import FORMAT_VERSION
from agent.settings import Settings
from harness.learning.recipes import UserPath
from harness.learning.sources.runs import is_for_testing
from harness.reporting.figures.audit import Earned, auc
from harness.reporting.figures.pairs import all_pairs
from harness.reporting.figures.run import Run
from harness.reporting.tables import Table, print_table
from harness.reporting.wording import NOT_APPLICABLE, share
from harness.running.store import RunFolder
from rankers.shaping import total


class Runs(Settings):
    before: UserPath
    """With the arms react and bo5_state."""
    after: UserPath
    """With react, on the same tasks, by the improved policy."""


@dataclass(kw_only=True)
class MeasureLearning:
    runs: dict[str, Runs | None]
    """By a name for their site. The first is the headline, and None leaves one out."""
    out: UserPath

    async def run(self, console: Console) -> None:
        opened = {
            site: (_held_out(own.before), _held_out(own.after)) for site, own in self.runs.items() if own
        }
        if not opened:
            raise SetupError("runs is empty. Give runs.NAME.before=DIR and runs.NAME.after=DIR.")
        earned = {site: _earned(before) for site, (before, _) in opened.items()}
        sites = {
            site: {"shaping_auc": auc(earned[site]), "episodes": len(earned[site]), **_recovery(*own)}
            for site, own in opened.items()
        }
        figures = {
            "format": FORMAT_VERSION,
            "shaping_auc": auc(*earned.values()),
            "gap_recovered": next(iter(sites.values()))["gap_recovered"],
            "sites": sites,
        }
        write_whole(self.out, json.dumps(figures, indent=2) + "\n")
        rows = [
            [
                site,
                _written(own["shaping_auc"], ".3f"),
                *(share(solved, own["tasks"]) for solved in own["solved"].values()),
                _written(own["gap_recovered"], ".0%"),
            ]
            for site, own in sites.items()
        ]
        columns = ["", "shaping AUC", "react", "bo5_state", "react, improved", "gap recovered"]
        notes = [
            f"AUC within each site: {_written(figures['shaping_auc'], '.3f')}.",
            f"Written to {self.out}",
        ]
        print_table(console, Table("Learning", columns, rows, notes=notes))


def _held_out(path: UserPath) -> Run:
    run = Run(RunFolder(path))
    if not (run.episodes and all(is_for_testing(each.labels) for each in run.episodes)):
        raise SetupError(f"{path} must be a run of validation or test tasks, and of no others.")
    return run


def _earned(run: Run) -> list[Earned]:
    episodes = (each for each in run.episodes if each.arm in ("react", "bo5_state"))
    return [Earned(total(run.rewards[each.attempt]), each.success) for each in episodes]


def _recovery(before: Run, after: Run) -> dict[str, Any]:
    for key in ("max_steps", "limits", "seed"):
        if (was := before.config.get(key)) != (now := after.config.get(key)):
            raise SetupError(
                f"{key} is {was} in {before.folder.path}, and {now} in {after.folder.path}. Play both alike."
            )
    arms = {
        "react": before.played_by("react"),
        "bo5_state": before.played_by("bo5_state"),
        "improved": after.played_by("react"),
    }
    if not (tasks := set.intersection(*map(set, arms.values()))):
        raise SetupError(
            f"No task was played by react and bo5_state in {before.folder.path}, "
            f"and by react in {after.folder.path}."
        )
    shared = {name: {task: own[task] for task in sorted(tasks)} for name, own in arms.items()}
    solved = {name: sum(each.success for each in own.values()) for name, own in shared.items()}
    gap = solved["bo5_state"] - solved["react"]
    return {
        "gap_recovered": (solved["improved"] - solved["react"]) / gap if gap > 0 else None,
        "tasks": len(tasks),
        "solved": solved,
        "pairs": [pair.model_dump(mode="json", exclude={"p_holm"}) for pair in all_pairs(shared)],
        "policy": after.manifest.models["react"]["policy"],
    }


def _written(figure: Any, form: str) -> str:
    return NOT_APPLICABLE if figure is None else format(figure, form)

"""A report in the terminal."""

from collections.abc import Iterable
from dataclasses import replace

from rich.console import Console

from harness.reporting.figures.study import Study
from harness.reporting.sections import TASKS, Sections
from harness.reporting.sections.endings import answers_table, flags_of
from harness.reporting.sections.results import results_table
from harness.reporting.sections.setup import credits
from harness.reporting.sections.success import brief_pairs_table
from harness.reporting.tables import Table, print_table
from harness.reporting.wording import counted
from harness.terminal import plain

_LONGEST_LIST = 12


def print_brief(study: Study, console: Console) -> None:
    """The end of a run: one screen with three arms."""
    _print(study, console, [results_table(study), brief_pairs_table(study), answers_table(study)])
    if flagged := {task for _, task, episode in study.episodes() if flags_of(episode)}:
        console.print(plain(f"{counted(len(flagged), 'task')} flagged, all counted above; see the report."))


def print_in_full(study: Study, sections: Sections, console: Console) -> None:
    shown = (tables for heading, tables in sections.items() if heading != TASKS)
    _print(study, console, (_cut(table) for tables in shown for table in tables))


def _print(study: Study, console: Console, tables: Iterable[Table]) -> None:
    for table in tables:
        if table.rows:
            print_table(console, table)
    if not study.tasks:
        console.print(plain("\nNo episode has finished yet."))
    for line in credits(study):
        console.print(plain(line, "dim"))


def _cut(table: Table) -> Table:
    left_out = len(table.rows) - _LONGEST_LIST
    if not table.listing or left_out <= 0:
        return table
    notes = [f"And {left_out:,} more, in the report.", *table.notes]
    return replace(table, rows=table.rows[:_LONGEST_LIST], notes=notes)

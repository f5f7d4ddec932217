"""A table as plain strings, for the terminal and the HTML report alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

from harness.terminal import plain


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    """The columns after these hold figures."""


def print_table(console: Console, table: Table) -> None:
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False)
    for index, column in enumerate(table.columns):
        shown.add_column(
            plain(column), justify="left" if index < table.text_columns else "right", overflow="fold"
        )
    for row in table.rows:
        shown.add_row(*map(plain, row))
    console.print(plain(f"\n{table.title}", "bold"), shown)

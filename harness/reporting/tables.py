"""A table as plain strings, for the terminal, Markdown and HTML alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlencode

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable

from harness.terminal import plain

_GAP = 2


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    """The columns after these hold figures."""
    notes: Sequence[str] = ()
    listing: bool = False
    """Whether it grows with the run, so that the terminal shows only its start."""


class Link(str):
    """A cell that, in the HTML report, opens the trace viewer."""

    target: str

    def __new__(cls, text: str, **place: str) -> Self:
        link = super().__new__(cls, text)
        link.target = f"#{urlencode(place)}"
        return link


def print_table(console: Console, table: Table) -> None:
    """The title takes the place of an empty first heading. Too wide a table of figures is cut into blocks."""
    headings = [table.columns[0] or table.title, *table.columns[1:]]
    if table.columns[0]:
        console.print(plain(f"\n{table.title}", "bold"), end="")
    for block in _blocks([headings, *table.rows], table.text_columns, console.width):
        shown = RichTable(box=None, pad_edge=False, header_style="bold underline")
        for index in block:
            is_text = index < table.text_columns
            shown.add_column(plain(headings[index]), justify="left" if is_text else "right", overflow="fold")
        for row in table.rows:
            shown.add_row(*(plain(row[index]) for index in block))
        console.print("", shown)
    for note in table.notes:
        console.print(plain(note, "dim"))


def _blocks(rows: Sequence[Sequence[str]], text_columns: int, room: int) -> Iterator[list[int]]:
    widths = [max(map(cell_len, column)) + _GAP for column in zip(*rows, strict=True)]
    labels = list(range(text_columns))
    block = labels
    for index in range(text_columns, len(widths)):
        if block != labels and sum(widths[each] for each in [*block, index]) - _GAP > room:
            yield block
            block = labels
        block = [*block, index]
    yield block

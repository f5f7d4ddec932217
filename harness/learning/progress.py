"""Progress of long work: a bar in a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from harness.terminal import plain

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def counting(console: Console, what: str, total: int | None) -> Iterator[Callable[[str], None]]:
    """Gives the function to call, with a short note, for each piece that is done."""
    note_column = TextColumn("{task.description}", markup=False)
    columns = (BarColumn(), MofNCompleteColumn(), what, TimeRemainingColumn(), note_column)
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task, done, last_line = bar.add_task("", total=total), 0, time.monotonic()

        def advance(note: str) -> None:
            nonlocal done, last_line
            done += 1
            bar.update(task, completed=done, description=plain(note).plain)
            if not console.is_terminal and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                console.print(plain(f"{done:,}{f' of {total:,}' if total else ''} {what}. {note}"))
                last_line = time.monotonic()

        yield advance

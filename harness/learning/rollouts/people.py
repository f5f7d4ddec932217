"""The labels that people saved from the viewer."""

import csv
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from agent.errors import SetupError
from rankers.segments import Label

_CHANCES = {"first": 1.0, "tie": 0.5, "second": 0.0}


def read_labels(files: Sequence[Path], pairs: Collection[str]) -> defaultdict[str, list[Label]]:
    """By pair. A row whose answer is empty is one that was not labelled."""
    labels = defaultdict(list)
    for file in files:
        try:
            rows = list(csv.reader(file.read_text(encoding="utf-8-sig").splitlines()))
        except (OSError, ValueError, csv.Error) as error:
            raise SetupError(f"The labels in {file} cannot be read: {error}") from None
        for number, row in enumerate(rows, start=1):
            pair, better = (cell.strip().casefold() for cell in [*row, "", ""][:2])
            if (pair, better) in (("pair", "better"), ("", "")):
                continue
            if pair not in pairs:
                raise SetupError(
                    f"Line {number} of {file} does not start with a pair of these sources, and a comma. "
                    "Name every run that it was made from."
                )
            if better and better not in _CHANCES:
                raise SetupError(f"Line {number} of {file} must end in first, second or tie.")
            if better:
                labels[pair].append(Label(source="person", by=file.name, chance=_CHANCES[better]))
    return labels

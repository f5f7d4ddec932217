"""Every trajectory of a recipe's `sources`, one at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console

from agent.errors import SetupError
from agent.experience import Trajectory
from harness.learning.progress import counting
from harness.learning.sources.files import read_file
from harness.learning.sources.runs import EXPLORE, read_run, source_name
from harness.running.store import RunFolder


class Sources:
    """Every source is opened at once, so that a mistake in the last shows before the first is read."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.skipped: Counter[str] = Counter()
        self.names: dict[str, str] = {}
        """What each is, by its path."""
        self._warnings: list[str] = []
        self._readers: dict[str, Iterator[Trajectory]] = {}
        for path in paths:
            if path.is_dir():
                manifest = RunFolder(path).manifest()
                name, reader = source_name(manifest), read_run(RunFolder(path), self.skipped)
                if EXPLORE not in manifest.models and any(
                    "split" not in each.labels for each in RunFolder(path).episodes()
                ):
                    self._warnings.append(
                        f"The tasks of {path} name no split. Do not test on them after this."
                    )
            elif path.exists():
                name, reader = path.name, read_file(path, self.skipped)
            else:
                raise SetupError(f"sources names {path}, which does not exist. `harness.explore` makes one.")
            self.names[str(path)], self._readers[str(path)] = name, reader

    def read(self, console: Console) -> Iterator[tuple[str, Trajectory]]:
        with counting(console, "trajectories", None) as advance:
            for source, reader in self._readers.items():
                for trajectory in reader:
                    yield source, trajectory
                    advance(source)

    @property
    def notes(self) -> list[str]:
        left_out = [
            f"Left out: {count:,} × {reason}" for reason, count in self.skipped.most_common() if count
        ]
        return [*left_out, *self._warnings]

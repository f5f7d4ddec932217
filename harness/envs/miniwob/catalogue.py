"""Which tasks there are, and which of them, with which seeds, belong to each split."""

import hashlib
import random
import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

from agent.errors import SetupError
from harness.config.validation import nearest
from harness.envs.miniwob.pages import task_pages

Split = Literal["train", "validation", "test"]

SEEDS_PER_SPLIT = 1_000_000
SEEDS: Mapping[Split, range] = {
    "train": range(SEEDS_PER_SPLIT),
    "validation": range(SEEDS_PER_SPLIT, 2 * SEEDS_PER_SPLIT),
    "test": range(2 * SEEDS_PER_SPLIT, 3 * SEEDS_PER_SPLIT),
}


@dataclass(frozen=True)
class Catalogue:
    sets: Mapping[str, Sequence[str]]
    left_out: Mapping[str, str]
    """The reason, by task."""

    def select(self, names: Sequence[str], split: Split) -> list[str]:
        """The tasks that `names` stand for, each once. A name is a task or a set."""
        if not names:
            raise SetupError(f"env.tasks is empty. Name a task or one of the sets {', '.join(self.sets)}.")
        chosen = (task for name in names for task in self._expand(name.strip().lower(), split))
        return list(dict.fromkeys(chosen))

    def _expand(self, name: str, split: Split) -> list[str]:
        if name in self.left_out:
            raise SetupError(
                f"The MiniWoB++ task {name!r} is left out: {self.left_out[name]}. Choose another."
            )
        known = [*self.sets, *self.sets["all"]]
        if name not in known:
            raise SetupError(
                f"env.tasks: MiniWoB++ has no task or set {name!r}.{nearest(name, known)} "
                f"The sets are {', '.join(self.sets)}."
            )
        barred = () if split == "test" else self.sets["held_out"]
        tasks = [task for task in self.sets.get(name, [name]) if task not in barred]
        if not tasks:
            raise SetupError(f"{name!r} is kept for the test split. Use env.split=test, or other tasks.")
        return tasks


@cache
def catalogue() -> Catalogue:
    listed = tomllib.loads(files(__package__).joinpath("tasks.toml").read_text(encoding="utf-8"))
    left_out = {task: reason for reason, tasks in listed["left_out"].items() for task in tasks}
    doable = [task for task in task_pages() if task not in left_out]
    return Catalogue({"demo": listed["demo"], "all": doable, "held_out": held_out(doable)}, left_out)


def held_out(tasks: Sequence[str]) -> list[str]:
    """A fifth of the tasks: whole families, in the order of their hashes, for as long as they fit.

    A family shares the first two words of its name. Splitting one, such as `click-tab` and `click-tab-2`,
    would let training see a held-out page.
    """
    families = defaultdict(list)
    for task in tasks:
        families["-".join(task.split("-")[:2])].append(task)
    chosen: list[str] = []
    for family in sorted(families, key=lambda name: hashlib.sha256(name.encode()).digest()):
        if len(chosen) + len(families[family]) <= round(len(tasks) / 5):
            chosen += families[family]
    return sorted(chosen)


def page_seeds(task: str, split: Split, run_seed: int, count: int) -> list[int]:
    """Distinct seeds from the split's range. A larger `count` keeps the earlier ones."""
    first = random.Random(f"{task} {run_seed}").randrange(SEEDS_PER_SPLIT)
    return [SEEDS[split][(first + offset) % SEEDS_PER_SPLIT] for offset in range(count)]

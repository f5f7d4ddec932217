"""The settings that pick some of the tasks."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import PositiveInt

from agent.errors import SetupError
from harness.config.validation import nearest
from harness.environment import Task
from harness.envs.gitea.seed.world import number
from harness.envs.gitea.tasks.catalogue import catalogue
from harness.scoring.fields import Names

SAMPLE = 3


@dataclass(kw_only=True)
class Selection:
    """With none of these set, a sample of three test tasks."""

    split: Literal["train", "validation", "test", "all"] | None = None
    """Left out, it is `test`, unless `ids` are given."""
    templates: Names = ()
    """Only tasks of these templates."""
    ids: Names = ()
    """Only these tasks."""
    count: PositiveInt | None = None
    """Only so many, spread over the templates. The run's `seed` picks them."""

    def select(self, seed: int) -> list[Task]:
        """One task of each template, then a second of each, so that a partial run covers the most."""
        tasks = [entry.task for entry in catalogue().values()]
        templates = _known("templates", self.templates, {task.template for task in tasks})
        ids = _known("ids", self.ids, catalogue())
        split = self.split or ("all" if ids else "test")
        chosen = [
            task
            for task in tasks
            if split in ("all", task.labels["split"])
            and (not templates or task.template in templates)
            and (not ids or task.id in ids)
        ]
        missing = ids - {task.id for task in chosen} or templates - {task.template for task in chosen}
        if missing:
            raise SetupError(
                f"The rest of the selection leaves out {', '.join(sorted(missing))}. The split is {split}; "
                "env.split=all takes tasks from any."
            )
        narrowed = self.split or ids or templates
        return _spread(chosen, seed)[: self.count or (None if narrowed else SAMPLE)]


def _spread(tasks: Iterable[Task], seed: int) -> list[Task]:
    def lot(name: str) -> int:
        return number(f"{seed}/{name}", 0, 2**64)

    taken: Counter[str] = Counter()
    order = {}
    for task in sorted(tasks, key=lambda task: lot(task.id)):
        taken[task.template] += 1
        order[taken[task.template], lot(task.template)] = task
    return [order[key] for key in sorted(order)]


def _known(setting: str, asked: Iterable[str], available: Collection[str]) -> set[str]:
    names = {name.strip().lower() for each in asked for name in each.split(",") if name.strip()}
    for name in sorted(names.difference(available)):
        hint = nearest(name, available) or " docs/gitea.md lists the templates."
        raise SetupError(f"env.{setting} names {name!r}, which Gitea's tasks do not have.{hint}")
    return names

"""The settings that pick some of an environment's tasks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from pydantic import PositiveInt

from agent.errors import SetupError
from harness.envs.tasks.spec import TaskSpec
from harness.scoring.fields import Names


@dataclass(kw_only=True)
class TaskSelection:
    """A base for environments, which gain `env.ids`, `env.sites` and `env.count` from it."""

    ids: Names = ()
    """Run only these tasks."""
    sites: Names = ()
    """Run only the tasks that need no other site than these."""
    count: PositiveInt | None = None
    """Run only the first so many of those."""

    # A task file may change, because each of its tasks has a digest.
    free_on_resume: ClassVar[tuple[str, ...]] = ("ids", "sites", "count", "file", "urls")

    def select(
        self, specs: Sequence[TaskSpec], id_of: Callable[[TaskSpec], str] = lambda spec: spec.task_id
    ) -> list[TaskSpec]:
        """The chosen tasks, in their own order."""
        ids = _known("ids", [str(each) for each in self.ids], [id_of(spec) for spec in specs])
        sites = _known("sites", self.sites, [site for spec in specs for site in spec.site_names])
        chosen = [
            spec
            for spec in specs
            if (not ids or id_of(spec) in ids) and (not sites or sites.issuperset(spec.site_names))
        ]
        if not chosen:
            raise SetupError(
                "No task fits the selection. For a task to be chosen, env.sites must name all of its sites."
            )
        return chosen[: self.count]


def _known(setting: str, asked: Sequence[str], available: Sequence[str]) -> set[str]:
    """The `asked` names as the tasks spell them."""
    exact = dict.fromkeys(available)
    spelling = {name.casefold(): name for name in exact}
    if unknown := [name for name in asked if name.casefold() not in spelling]:
        choices = ", ".join(list(exact)[:12]) + (", ..." if len(exact) > 12 else "")
        raise SetupError(
            f"env.{setting} names {', '.join(unknown)}, which no task has. The tasks have {choices}."
        )
    return {name if name in exact else spelling[name.casefold()] for name in asked}

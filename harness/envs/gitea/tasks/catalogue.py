"""Every task, with its fixed split."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from harness.environment import Task
from harness.envs.gitea.seed.story import load_world
from harness.envs.gitea.seed.world import number
from harness.envs.gitea.tasks.checks import SITE
from harness.envs.gitea.tasks.draft import Draft, Template
from harness.envs.gitea.tasks.steps import Solution
from harness.envs.gitea.tasks.templates import SEEN, UNSEEN
from harness.envs.tasks import TaskSpec

SEEN_SPLITS = ("test", "validation", *["train"] * 3, "test", *["train"] * 4)
UNSEEN_SPLITS = ("test",) * 6
"""The split of a template's first instance, its second, and so on. It has no more than these."""


@dataclass(frozen=True)
class Entry:
    task: Task
    """All that the runner is given."""
    spec: TaskSpec
    solution: Solution


@cache
def catalogue() -> Mapping[str, Entry]:
    """By task id."""
    entries = [
        *(entry for template in SEEN for entry in _entries(template, SEEN_SPLITS, "seen")),
        *(entry for template in UNSEEN for entry in _entries(template, UNSEEN_SPLITS, "unseen")),
    ]
    return {entry.task.id: entry for entry in entries}


def _entries(template: Template, splits: tuple[str, ...], novelty: str) -> Iterator[Entry]:
    name = template.__name__
    for index, (split, draft) in enumerate(zip(splits, _distinct(template), strict=False)):
        task = Task(
            f"{name}.{index}",
            template=name,
            sites=("gitea",),
            labels={"split": split, "template": novelty, "kind": draft.kind},
        )
        spec = {
            "task_id": task.id,
            "intent": draft.intent,
            "intent_template_id": name,
            "sites": task.sites,
            "start_url": SITE + draft.start,
            "require_reset": draft.kind == "change",
            "eval": draft.checks,
        }
        yield Entry(task, TaskSpec.model_validate(spec), draft.solution)


def _distinct(template: Template) -> list[Draft]:
    """Its instances in an arbitrary order. No two have the same answer, so none gives another away."""
    drafts: dict[str, Draft] = {}
    for draft in sorted(template(load_world()), key=lambda draft: number(f"order/{draft.intent}", 0, 2**64)):
        drafts.setdefault(draft.intent if draft.kind == "impossible" else json.dumps(draft.checks), draft)
    return list(drafts.values())

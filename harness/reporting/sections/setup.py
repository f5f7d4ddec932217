"""What stands behind the figures: models, scoring and settings."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from harness.reporting.figures.accounts import STEP_ROLES
from harness.reporting.figures.run import Run
from harness.reporting.figures.study import Study
from harness.reporting.tables import Table
from harness.reporting.wording import NOT_APPLICABLE, one_line


def credits(study: Study) -> list[str]:
    """The models and the scoring, a line each, to go under any table."""
    users: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for arm in study.arms:
        for role_and_model in arm.summary.models.items():
            users[role_and_model].append(arm.label)
    lines = [
        f"{role}: {model} ({'all arms' if len(arms) == len(study.arms) else ', '.join(arms)})"
        for (role, model), arms in users.items()
    ]
    scoring = {name: _scoring(run) for name, run in study.runs.items()}
    if len(set(scoring.values())) == 1:
        return lines + [f"scoring: {text}" for text in set(scoring.values()) if text]
    return lines + [f"scoring of {name}: {text}" for name, text in scoring.items() if text]


def _scoring(run: Run) -> str:
    profile, graders = run.summary.profile, ", ".join(run.summary.graders)
    return f"profile {profile}, {f'grader {graders}' if graders else 'no grader verdicts'}" if profile else ""


def models_table(study: Study) -> Table:
    used = dict.fromkeys(role for arm in study.arms for role in arm.summary.models)
    roles = [role for role in dict.fromkeys([*STEP_ROLES, *used]) if role in used]
    rows = [
        [arm.label, *(arm.summary.models.get(role, NOT_APPLICABLE) for role in roles)] for arm in study.arms
    ]
    notes = [
        f"{name}: {', '.join(' '.join(entry) for entry in run.manifest.versions.items())}"
        for name, run in study.runs.items()
        if run.manifest.versions
    ]
    return Table("Models", ["arm", *roles], rows, 1 + len(roles), notes)


def differences_table(study: Study) -> Table:
    settings = [
        dict(_flattened(run.config | {"versions": run.manifest.versions})) for run in study.runs.values()
    ]
    rows = []
    for key in dict.fromkeys(key for each in settings for key in each):
        values = [each.get(key) for each in settings]
        # That a run lacks a whole arm is plain from every table.
        arm = key.split(".")[1] if key.startswith("arms.") else None
        compared = [
            value
            for value, run in zip(values, study.runs.values(), strict=True)
            if arm is None or arm in run.manifest.models
        ]
        if any(value != compared[0] for value in compared):
            rows.append([key, *map(_written, values)])
    return Table("Settings that differ", ["setting", *study.runs], rows, 1 + len(settings))


def _flattened(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _written(value: Any) -> str:
    if value is None:
        return NOT_APPLICABLE
    return one_line(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str))

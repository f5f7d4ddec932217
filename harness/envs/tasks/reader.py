"""Reads a task file: a JSON list, one task, or JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from agent.errors import SetupError
from harness.envs.tasks.spec import TaskSpec
from harness.scoring.fields import as_list

FAULTS_SHOWN = 10
_NEXT_VALUE = re.compile(r"\S")
_WORDING = {
    "missing": "is missing",
    "extra_forbidden": "is not a supported check; use exact_match, must_include or fuzzy_match",
    "too_short": "is empty, so there is nothing to compare",
    "string_too_short": "is empty",
    "model_type": "must be a JSON object",
}


def load_tasks(path: str | Path) -> list[TaskSpec]:
    """The file's tasks in order. Their placeholders stay until `TaskSpec.with_sites` fills them."""
    specs: dict[str, TaskSpec] = {}
    faults = []
    for position, entry in enumerate(_entries(Path(path).expanduser()), start=1):
        task_id = entry.get("task_id") if isinstance(entry, dict) else None
        task = f"entry {position}" if task_id in (None, "") else f"task {task_id}"
        try:
            spec = TaskSpec.model_validate(entry)
        except ValidationError as error:
            faults += [f"{task}: {_describe(fault)}" for fault in error.errors()]
            continue
        if specs.setdefault(spec.task_id, spec) is not spec:
            faults.append(f"{task}: task_id: is a duplicate; give entry {position} an id of its own")
    if faults:
        more = [f"and {len(faults) - FAULTS_SHOWN} more"] if len(faults) > FAULTS_SHOWN else []
        raise SetupError("\n  ".join([f"{path} is not a valid task file:", *faults[:FAULTS_SHOWN], *more]))
    if not specs:
        raise SetupError(f"{path} holds no tasks. A task needs task_id, intent, start_url and eval.")
    return list(specs.values())


def _entries(path: Path) -> list[object]:
    try:
        return [entry for value in _json_values(path.read_text("utf-8-sig")) for entry in as_list(value)]
    except OSError as error:
        raise SetupError(f"Cannot read the task file {path}: {error.strerror}. Check env.file.") from error
    except UnicodeDecodeError as error:
        raise SetupError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise SetupError(f"{path} is not valid JSON or JSON Lines: {error}.") from error


def _json_values(text: str) -> Iterator[object]:
    # Decimals stay as they were typed, so that an expected 27.00 does not become 27.0.
    decoder = json.JSONDecoder(parse_float=Decimal, object_pairs_hook=_without_repeats)
    position = 0
    while start := _NEXT_VALUE.search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        yield value


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key {key!r} is repeated in {fields!r:.200}")
    return fields


def _describe(fault: ErrorDetails) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"])
    field = "".join(steps).lstrip(".").replace("fuzzy_match.list", "fuzzy_match")
    if fault["type"] == "value_error":
        problem = str(fault["ctx"]["error"])
    else:
        wrong_value = f"{fault['msg'].removeprefix('Input ')}, not {fault['input']!r:.80}"
        problem = _WORDING.get(fault["type"], wrong_value)
    return f"{field}: {problem}" if field else problem

"""WebPRMBench and WebRewardBench as cases, read by their documented columns."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field, NonNegativeInt

from agent.actions import Action, parse_action
from agent.errors import ActionError, SetupError
from agent.page.axtree import parse_tree
from agent.records import Record
from agent.situation import Turn
from harness.learning.evaluating.ranking.cases import Case, Pair, in_seeded_order
from harness.learning.evaluating.ranking.prompts import Scene, Step, read_prompt
from harness.learning.journal import digest_of
from harness.learning.sources.lines import checked, objects
from rankers.published.quoted import QuotedCandidate, QuotedSituation

_PAIRS_TO_A_STATE = 4
_REMEDY = "Give the benchmark as released."
_Rows = Iterable[tuple[str, dict[str, Any]]]
"""Each with where it was found."""


class _Row(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    source_name: str

    @property
    def environment(self) -> str:
        """Mind2Web's three test sets count as one."""
        return "mind2web" if self.source_name.startswith("mind2web") else self.source_name


class _PRMRow(_Row):
    state_idx: str
    prompt: str
    expected: Literal[1, 2]


class _RewardRow(_Row):
    task_id: str
    step_id: NonNegativeInt
    intent: str
    start_url: str
    current_url: str
    text_observation: str
    thought_history: list[str]
    action_history: list[str]
    chosen: list[Step] = Field(min_length=1)
    rejected: list[Step] = Field(min_length=1)


@dataclass(frozen=True)
class _Unread(Action):
    """A call that is none of ours. A wrong candidate may be just that, so it is kept as text."""

    name = "unread"
    text: str

    def __str__(self) -> str:
        return self.text


def benchmark_cases(files: Sequence[Path]) -> list[Case]:
    """The first row's columns tell which benchmark it is."""
    rows = chain.from_iterable(map(_rows, files))
    first = next(rows, None)
    columns = first[1].keys() if first else ()
    for kind, read in ((_PRMRow, _prm_cases), (_RewardRow, _reward_cases)):
        if first and kind.model_fields.keys() <= set(columns):
            return read(chain([first], rows))
    found = f"has the columns {', '.join(map(repr, list(columns)[:16]))}" if first else "has no rows"
    raise SetupError(
        f"{files[0]} {found}. Give WebPRMBench ({', '.join(_PRMRow.model_fields)}), WebRewardBench "
        f"({', '.join(_RewardRow.model_fields)}), or the folder of a preference set."
    )


def _rows(file: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    if file.suffix.lower() != ".parquet":
        yield from ((f"{file}, line {number}", row) for number, row in objects(file))
        return
    if not find_spec("pyarrow"):
        raise SetupError(f"Reading {file} needs pyarrow. Install it with: pip install -e '.[parquet]'")
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(file) as table:
            # The rest may hold screenshots. With none of ours, all are read so as to be named.
            known = _PRMRow.model_fields | _RewardRow.model_fields
            columns = [name for name in table.schema_arrow.names if name in known] or None
            batches = (batch.to_pylist() for batch in table.iter_batches(64, columns=columns))
            for number, row in enumerate(chain.from_iterable(batches), start=1):
                yield f"{file}, row {number}", row
    except (OSError, pyarrow.ArrowException) as error:
        raise SetupError(f"{file} cannot be read ({error}). Give a whole Parquet file.") from None


def _prm_cases(rows: _Rows) -> list[Case]:
    groups: defaultdict[tuple[str, str, Scene], list[Pair]] = defaultdict(list)
    sizes: Counter[str] = Counter()
    for where, given in rows:
        row = checked(_PRMRow, given, where, _REMEDY)
        try:
            scene, first, second = read_prompt(row.prompt)
        except ValueError as error:
            raise SetupError(f"{where}: the prompt is not in WebPRMBench's layout: {error}.") from None
        state = f"{row.source_name} {row.state_idx}"
        sizes[state] += 1
        pair = Pair((_candidate(first), _candidate(second)), row.expected - 1)
        groups[row.environment, state, scene].append(pair)
    for state, size in sizes.items():
        if size != _PAIRS_TO_A_STATE:
            raise SetupError(
                f"WebPRMBench has {_PAIRS_TO_A_STATE} rows for each state, and here {state} has {size}, "
                "which would skew BoN. Give the whole file; states=N scores a sample."
            )
    return [
        _case(environment, state, None, scene, pairs) for (environment, state, scene), pairs in groups.items()
    ]


def _reward_cases(rows: _Rows) -> list[Case]:
    cases = []
    for where, given in rows:
        row = checked(_RewardRow, given, where, _REMEDY)
        # The histories run on past this step, and so hold its answer.
        before = zip(row.thought_history[: row.step_id], row.action_history, strict=False)
        history = tuple(Step(thought=thought, action=action) for thought, action in before)
        scene = Scene(row.intent, row.text_observation, history, row.start_url, row.current_url)
        task = f"{row.source_name} {row.task_id}"
        state = f"{task} {row.step_id}"
        pairs = in_seeded_order(_candidate(row.chosen[0]), list(map(_candidate, row.rejected)), state)
        cases.append(_case(row.environment, state, task, scene, pairs))
    return cases


def _case(environment: str, state: str, task: str | None, scene: Scene, pairs: Sequence[Pair]) -> Case:
    named = {each.action.element for pair in pairs for each in pair.shown if each.action.element}
    digest = digest_of(repr(scene), sorted(named))
    return Case(environment, state, task, digest, partial(_situation, scene, named), pairs)


def _situation(scene: Scene, named: set[str]) -> QuotedSituation:
    page = replace(parse_tree(scene.tree, keep=named), url=scene.current_url)
    history = [Turn(_action(step.action), step.action, "", step.thought) for step in scene.history]
    return QuotedSituation(scene.intent, page, history, tree=scene.tree, start_url=scene.start_url)


def _candidate(step: Step) -> QuotedCandidate:
    return QuotedCandidate(_action(step.action), reasoning=step.thought, call=step.action)


def _action(call: str) -> Action:
    try:
        return parse_action(call)
    except ActionError:
        return _Unread(call)

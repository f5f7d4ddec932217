"""One world model's predictions for some decision points, kept on disk as they come."""

import json
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import Any
from zlib import crc32

from rich.console import Console

from agent.actions import Action, parse_action
from agent.concurrency import all_of
from agent.dataset import DataSet
from agent.models.client import Model
from agent.models.settings import ModelSettings
from agent.protocols import WorldModel
from agent.records import Record, Span
from agent.records.accounts import reporting_to
from agent.search import predicted
from harness.browser.rehearsal import ForkRehearsal
from harness.config.assembly import conforming, sources_of
from harness.config.components import build
from harness.config.schema import Component
from harness.config.validation import validated
from harness.learning.evaluating.revisit import Revisits
from harness.learning.exploring.visit import LostError
from harness.learning.progress import counting
from harness.learning.recipes import opened
from world_model.branching import Point


@dataclass(frozen=True)
class Contender:
    world_model: WorldModel
    name: str
    """Of what stands behind it."""
    fingerprint: str
    peeks: bool
    slow: bool
    """Whether its predictions are worth keeping on disk."""
    learned_states: frozenset[str]


async def open_world_model(spec: Component, where: Sequence[str], stack: AsyncExitStack) -> Contender:
    """As in an arm, but with its language model's settings beside it, under `model`."""
    own = dict(spec)
    given = own.pop("model", {})
    models: list[Model] = []
    rehearsals: list[ForkRehearsal] = []

    def model() -> Model:
        models[:] = models or [
            opened(validated(ModelSettings, given, [*where, "model"]), "world_model", stack)
        ]
        return models[0]

    def rehearsal() -> ForkRehearsal:
        rehearsals.append(ForkRehearsal())
        return rehearsals[-1]

    built = build(own, where, {"model": model, "rehearsal": rehearsal})
    world_model = conforming(built.instance, WorldModel, ".".join(where))
    names = [*sources_of(world_model).values(), *[await each.check() for each in models]]
    records = [record.read_bytes() for each in models if (record := each.settings.training_record)]
    learned = frozenset(getattr(world_model, "learned_states", ()))
    learned = learned.union(*(json.loads(record).get("states", ()) for record in records))
    facts = [built.settings, given, names, list(map(crc32, records)), version("forelook")]
    fingerprint = sha256(json.dumps(facts).encode()).hexdigest()[:8]
    peeks = bool(rehearsals)
    return Contender(world_model, ", then ".join(names), fingerprint, peeks, peeks or bool(models), learned)


class Predictions(Record):
    """For one decision point, whose actions are asked at once, as they are at a step."""

    state: str
    texts: Mapping[str, str | None]
    """By action."""
    tokens: int
    seconds: Sequence[float]
    """For which each was waited for."""
    faults: Sequence[str] = ()


async def predict_all(
    contender: Contender,
    points: Sequence[Point],
    data: DataSet,
    revisits: Revisits,
    file: Path,
    console: Console,
) -> dict[str, Predictions]:
    """By state. Points that `file` already has are not asked again."""
    kept = {}
    for line in file.read_bytes().splitlines() if contender.slow and file.exists() else ():
        with suppress(ValueError):  # Torn by a crash.
            earlier = Predictions.model_validate_json(line)
            kept[earlier.state] = earlier
    left = [point for point in points if point.state not in kept or kept[point.state].faults]
    with (
        file.open("a" if contender.slow else "w", encoding="utf-8") as lines,
        counting(console, file.stem, len(left)) as advance,
    ):
        for point in left:
            try:
                async with AsyncExitStack() as stack:
                    if contender.peeks:
                        await stack.enter_async_context(revisits.at(point))
                    kept[point.state] = await _predict(contender.world_model, point, data)
            except LostError:
                texts: dict[str, Any] = dict.fromkeys(branch.action for branch in point.branches)
                kept[point.state] = Predictions(
                    state=point.state,
                    texts=texts,
                    tokens=0,
                    seconds=(),
                    faults=["The page could not be reached again."],
                )
            print("\n" + json.dumps(kept[point.state].model_dump()), end="", file=lines, flush=True)
            advance(point.site)
    return kept


async def _predict(world_model: WorldModel, point: Point, data: DataSet) -> Predictions:
    situation = data.situation(point.goal, point.way, point.state)
    actions = {branch.action: parse_action(branch.action) for branch in point.branches}
    spans: list[Span] = []
    seconds = []

    async def timed(action: Action) -> str | None:
        started = perf_counter()
        text = await predicted(world_model, situation, action)
        seconds.append(perf_counter() - started)
        return text

    with reporting_to(spans.append):
        texts = await all_of(map(timed, actions.values()))
    return Predictions(
        state=point.state,
        texts=dict(zip(actions, texts, strict=True)),
        seconds=seconds,
        tokens=sum(span.usage.completion_tokens or 0 for span in spans if span.usage),
        faults=[span.error or "" for span in spans if span.kind == "fault"],
    )

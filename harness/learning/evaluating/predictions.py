"""A world model outside a run: building it, and asking it about stored states."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

from agent.actions import Action
from agent.concurrency import all_of
from agent.dataset import Moment
from agent.errors import SetupError
from agent.models.client import Model
from agent.models.settings import ModelSettings
from agent.protocols import WorldModel
from agent.records import Record, Span
from agent.records.accounts import reporting_to
from agent.search import predicted
from agent.situation import Situation
from harness.browser.rehearsal import ForkRehearsal
from harness.config.assembly import conforming, sources_of, with_inner_world_models
from harness.config.components import build
from harness.config.schema import Component
from harness.config.validation import validated
from harness.learning.evaluating.revisit import Revisits
from harness.learning.exploring.visit import LostError
from harness.learning.journal import Journal, code_digest, digest_of, versions_of
from harness.learning.recipes import opened


class Predictions(Record):
    """For one state, whose actions are asked at once, as they are at a step."""

    texts: Mapping[str, str | None]
    """By action."""
    tokens: int = 0
    seconds: Sequence[float] = ()
    """For which each was waited for."""
    faults: Sequence[str] = ()


def prediction_figures(made: Sequence[Predictions]) -> dict[str, float]:
    """`tokens` is for one action."""
    texts = [text for each in made for text in each.texts.values()]
    return {
        "tokens": round(sum(each.tokens for each in made) / len(texts), 1),
        "unknown": round(texts.count(None) / len(texts), 4),
        "faults": sum(len(each.faults) for each in made),
    }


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

    def require_new(self, states: Iterable[str], remedy: str) -> None:
        if known := self.learned_states.intersection(states):
            raise SetupError(f"{self.name} has learned from {len(known):,} of these states. {remedy}")

    async def predict(self, situation: Situation, actions: Iterable[Action]) -> Predictions:
        spans: list[Span] = []
        seconds = []

        async def timed(action: Action) -> tuple[str, str | None]:
            started = perf_counter()
            text = await predicted(self.world_model, situation, action)
            seconds.append(perf_counter() - started)
            return str(action), text

        with reporting_to(spans.append):
            texts = dict(await all_of(map(timed, dict.fromkeys(actions))))
        return Predictions(
            texts=texts,
            seconds=seconds,
            tokens=sum(span.usage.completion_tokens or 0 for span in spans if span.usage),
            faults=[span.error or "" for span in spans if span.kind == "fault"],
        )


class Forecasts:
    """One world model's predictions. What an earlier command got without a fault is not asked again."""

    def __init__(self, contender: Contender, folder: Path, revisits: Revisits | None) -> None:
        self._contender, self._revisits = contender, revisits
        self._journal = Journal(folder / f"predictions-{contender.fingerprint}.jsonl", Predictions)

    async def at(
        self, name: str, moment: Moment | None, situation: Callable[[], Situation], actions: Sequence[Action]
    ) -> Predictions:
        """`name` stands for all that the situation is made from."""
        key = " ".join([name, *sorted(map(str, actions))])
        if (kept := self._journal.by_key.get(key)) and not kept.faults:
            return kept
        try:
            async with AsyncExitStack() as stack:
                if self._contender.peeks and self._revisits and moment:
                    await stack.enter_async_context(self._revisits.at(moment))
                made = await self._contender.predict(situation(), actions)
        except LostError:
            made = Predictions(
                texts=dict.fromkeys(map(str, actions)), faults=["The page was not reached again."]
            )
        if self._contender.slow:
            self._journal.add(key, made)
        return made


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
    learned = frozenset[str]().union(
        *(getattr(part, "learned_states", ()) for part in with_inner_world_models(world_model)),
        *(json.loads(record).get("states", ()) for record in records),
    )
    deciding = built.settings | {"model": models[0].settings.deciding if models else None}
    # Two rows may differ only in their server, and a user's class may be built on ours.
    fingerprint = digest_of(where, deciding, names, code_digest("world_model"), *versions_of(deciding))
    peeks = bool(rehearsals)
    return Contender(world_model, ", then ".join(names), fingerprint, peeks, peeks or bool(models), learned)

"""From a row of the recipe to its ranker and its world model."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import cache

from agent.errors import SetupError
from agent.models.client import Model
from agent.models.settings import ModelSettings
from agent.protocols import Ranker
from agent.settings import Settings
from harness.config.assembly import Loaded, conforming
from harness.config.components import build
from harness.config.schema import Component
from harness.config.validation import validated
from harness.learning.evaluating.predictions import Contender, open_world_model
from harness.learning.journal import digest_of, versions_of
from harness.learning.recipes import opened
from rankers import Judge, JudgeSettings, LLMJudge

_IN_THIS_PROCESS = ("local", "cross_encoder")


class _Beside(Settings):
    """What a row has beside its ranker's own settings."""

    model: ModelSettings | None = None
    world_model: Component | None = None
    predictions: bool = False
    """Show those that the data has stored."""


@dataclass(frozen=True)
class Row:
    ranker: Ranker
    model: str
    fingerprint: str
    world_model: Contender | None
    stored_predictions: bool
    one_at_a_time: bool
    """Its work is done on this machine, where states side by side would only lengthen each other's times."""


async def open_row(spec: Component, where: Sequence[str], stack: AsyncExitStack) -> Row:
    key = ".".join(where)
    own = dict(spec)
    beside = validated(_Beside, {name: own.pop(name) for name in _Beside.model_fields if name in own}, where)
    if beside.world_model and beside.predictions:
        raise SetupError(f"{key} has both a world_model and predictions=true. Keep one.")
    used: list[Loaded] = []

    def settings() -> ModelSettings:
        if beside.model is None:
            raise SetupError(f"{key} needs a model: add {key}.model.provider=... and {key}.model.name=...")
        return beside.model

    @cache
    def model() -> Model:
        used.append(connected := opened(settings(), "ranker", stack))
        return connected

    @cache
    def judge() -> Judge:
        if settings().provider != "cross_encoder":
            # It is the view that decides whether candidates come with their thoughts.
            return LLMJudge(model(), JudgeSettings(show_reasoning=True))
        from rankers.cross_encoder import CrossEncoderJudge

        used.append(encoder := CrossEncoderJudge(settings()))
        stack.push_async_callback(encoder.close)
        return encoder

    built = build(own, where, {"model": model, "judge": judge})
    ranker = conforming(built.instance, Ranker, key)
    try:
        names = [await each.check() for each in used]
    except SetupError as error:
        raise SetupError(f"{key}: {error} only=[...] leaves a row out.") from None
    world_model = None
    if beside.world_model:
        world_model = await open_world_model(beside.world_model, [*where, "world_model"], stack)
    providers = [((part or {}).get("model") or {}).get("provider") for part in (spec, beside.world_model)]
    deciding = built.settings | {"model": beside.model and beside.model.deciding}
    return Row(
        ranker,
        ", ".join(names),
        digest_of(key, deciding, names, *versions_of(deciding)),
        world_model,
        beside.predictions,
        any(provider in _IN_THIS_PROCESS for provider in providers),
    )

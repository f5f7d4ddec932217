"""From a row of the recipe to its ranker and its world model."""

from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from functools import cache
from pkgutil import resolve_name
from typing import Any

from agent.errors import SetupError
from agent.models.client import Model
from agent.models.settings import ModelSettings
from agent.places import located
from agent.protocols import Ranker
from agent.settings import Settings
from harness.config.assembly import Loaded, conforming
from harness.config.components import build
from harness.config.schema import Component
from harness.config.validation import validated
from harness.learning.evaluating.predictions import Contender, open_world_model
from harness.learning.evaluating.ranking.cases import digest_of
from harness.learning.journal import code_digest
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
        found = await open_world_model(beside.world_model, [*where, "world_model"], stack)
        world_model = replace(found, fingerprint=digest_of(found.fingerprint, *_versions(beside.world_model)))
    providers = [((part or {}).get("model") or {}).get("provider") for part in (spec, beside.world_model)]
    deciding = built.settings | {"model": beside.model and beside.model.deciding}
    return Row(
        ranker,
        ", ".join(names),
        digest_of(deciding, names, *_versions(deciding)),
        world_model,
        beside.predictions,
        any(provider in _IN_THIS_PROCESS for provider in providers),
    )


def _versions(settings: Any, key: str = "") -> Iterator[object]:
    """Of the weights, templates and classes named here, so that new ones do not inherit old verdicts."""
    if isinstance(settings, dict):
        for name, value in settings.items():
            yield from _versions(value, name)
    elif key == "_target_":
        module = resolve_name(settings).__module__
        # Our rankers have their judges and their wording in other files.
        yield code_digest("agent.page", "rankers" if module.startswith("rankers.") else module)
    elif isinstance(settings, str) and key.endswith(("name", "adapter", "file")):
        path = located(settings)
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        yield [(file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]

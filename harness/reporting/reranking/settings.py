"""From a run's saved config and a command line to the rankers that judge its steps again."""

import re
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Annotated, Any, NoReturn

from pydantic import PositiveInt

from agent.errors import SetupError
from agent.settings import AsList, Settings
from harness.config.assembly import Assembly
from harness.config.compose import apply_overrides, compose_config
from harness.config.schema import Component, Roles, RunConfig
from harness.config.trained import without_replaced
from harness.config.validation import nearest, validated
from rankers import JudgeSettings

_AS_IN_A_RUN = ("models", "concurrency", "cache")


class RerankSettings(Settings):
    arms: Annotated[list[str], AsList] = []  # noqa: RUF012
    """Whose steps to rank again. By default every arm's that had a ranker, or with `ranker`, every arm's."""
    ranker: Component = {}  # noqa: RUF012
    """With a `_target_` it replaces each arm's ranker; without, it changes that ranker's settings."""
    predictions: bool = True
    """Whether the ranker sees the stored predictions."""
    limit: PositiveInt | None = None
    """The most steps to rank."""
    out: Path | None = None
    """The file for the new rankings. By default, a new one in the run's folder."""
    models: Roles
    judge: JudgeSettings = JudgeSettings()
    """What is set here changes each arm's own."""
    concurrency: PositiveInt
    cache: Path | None = None


class NoEnvironment:
    """Takes the place of the run's own, which might need sites, files or secrets."""

    def open(self, *_: object) -> NoReturn:
        raise TypeError("Stored steps are ranked without an environment.")

    episode = open


def read_settings(saved: dict[str, Any], overrides: Sequence[str], folders: Sequence[Path]) -> RerankSettings:
    own = deepcopy({key: saved[key] for key in _AS_IN_A_RUN if key in saved})
    groups = [override for override in overrides if override.startswith("models=")]
    if groups:
        own["models"] = compose_config([f"env={saved['env_name']}", *groups], folders)["models"]
    keys = {override.partition("=")[0].lstrip("+") for override in overrides}
    own["models"]["ranker"] = without_replaced(own["models"]["ranker"], "ranker", keys)
    values = [re.sub(r"^ranker=(?!\{)", "ranker._target_=", each) for each in overrides if each not in groups]
    return validated(RerankSettings, apply_overrides(own, values))


def assemble(saved: dict[str, Any], settings: RerankSettings, folder: Path) -> Assembly:
    """Its agents have the chosen arms' names, and the rankers to use on their steps."""
    replaced = "_target_" in settings.ranker
    for arm in settings.arms:
        if arm not in saved["arms"]:
            raise SetupError(f"This run has no arm {arm}.{nearest(arm, saved['arms'])}")
    arms = settings.arms or [arm for arm, own in saved["arms"].items() if replaced or own["ranker"]]
    if not (arms and (replaced or all(saved["arms"][arm]["ranker"] for arm in arms))):
        raise SetupError("These steps had no ranker. Name one, such as ranker=rankers.BestOfN.")
    config = {
        "env_name": saved["env_name"],
        "env": {"_target_": f"{__name__}.{NoEnvironment.__name__}"},
        "arms": {
            arm: {
                "ranker": settings.ranker if replaced else saved["arms"][arm]["ranker"] | settings.ranker,
                "judge": saved["arms"][arm]["judge"] | settings.judge.model_dump(exclude_unset=True),
            }
            for arm in arms
        },
        **{key: getattr(settings, key) for key in _AS_IN_A_RUN},
    }
    return Assembly(validated(RunConfig, config), folder)

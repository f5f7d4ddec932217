"""The loop: play with search, label, train the reward model and the policy, and play without search."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt, PositiveInt
from rich.console import Console

from agent.errors import SetupError
from agent.files import write_whole
from agent.models.local import CrossEncoder
from agent.models.settings import TRAINING_RECORD
from agent.records.stored import EpisodeRecord
from harness.config.assembly import Assembly
from harness.config.compose import compose_config
from harness.config.schema import RunConfig
from harness.config.validation import validated
from harness.learning.recipes import Recipe, UserPath, recipe_of
from harness.learning.rollouts.audit import rounds_table
from harness.learning.training.recipe import require_trainers
from harness.reporting.formats.markdown import table_in_markdown
from harness.reporting.publish import report
from harness.reporting.tables import print_table
from harness.running.runner import run
from harness.running.store import RunFolder
from harness.terminal import plain

Overrides = Mapping[str, Any]
_PRACTICE_SEEDS = 1000
"""Added to a round's seed, to stay clear of later rounds'."""


@dataclass(frozen=True)
class _Adapters:
    policy: str | None
    reward_model: str | None


@dataclass(kw_only=True)
class Rounds:
    env: str
    out: UserPath
    trained: str | None
    """The stack to start from."""
    rounds: PositiveInt = 2
    seed: NonNegativeInt = 0
    config_folders: Sequence[Path] = ()
    play: dict[str, Any] = field(default_factory=dict)
    """Settings of `harness.run`, for all runs. The next three are for one kind alone."""
    collect: dict[str, Any] = field(default_factory=dict)
    evaluate: dict[str, Any] = field(default_factory=dict)
    practise: dict[str, Any] | None = field(default_factory=dict)
    """Over those of `collect`, for more tasks of the templates within reach. None leaves that run out."""
    segments: dict[str, Any] = field(default_factory=dict)
    """Settings of the recipe of that name, as are the next two."""
    reward_model: dict[str, Any] = field(default_factory=dict)
    improve: dict[str, Any] = field(default_factory=dict)

    async def run(self, console: Console) -> None:
        models = self._config({}).models
        first = latest = _Adapters(models.policy.adapter, models.ranker.state_adapter)
        self._check(first)
        for number in range(self.rounds + 1):
            if number:
                latest = await self._learn(number, first, latest, console)
            _announce(console, number, "evaluate")
            place = {"out": self._folder(number, "evaluate"), "models.policy.adapter": latest.policy}
            await run(self._config(self.evaluate, place), console)
        evaluations = [self._folder(number, "evaluate") for number in range(self.rounds + 1)]
        report(evaluations, Console(quiet=True), self.out)
        table = await rounds_table(evaluations, CrossEncoder(models.ranker.name, latest.reward_model))
        print_table(console, table)
        write_whole(self.out / "rounds.md", table_in_markdown(table))
        use = f"Use it with trained={self.trained or 'null'} models.policy.adapter={latest.policy}"
        console.print(plain(f"Report: {self.out / 'report.html'}\n{use}"), soft_wrap=True)

    def _check(self, first: _Adapters) -> None:
        """So that a mistake does not show only after an hour of play."""
        require_trainers()
        self._recipes(1, first, first)
        for name, own in (("collect", {}), ("practise", self.practise or {})):
            config = self._config(self.collect, own)
            Assembly(config, self.out, with_models=False)
            if config.env.get("split", "train") != "train":
                raise SetupError(f"Only training tasks may be learned from. Leave {name}.env.split=train.")
        if self._config(self.evaluate).env.get("split") in ("train", "all"):
            raise SetupError("evaluate.env.split must be validation or test.")

    async def _learn(self, number: int, first: _Adapters, latest: _Adapters, console: Console) -> _Adapters:
        if settled := self._folder(number, "reward-model").exists():
            console.print(
                f"Round {number} keeps the data that it trains on. New labels count in a new round."
            )
        else:
            await self._play(number, latest, console)
        recipes = self._recipes(number, latest, first)
        if settled:
            del recipes["segments"], recipes["choices"]
        for name, recipe in recipes.items():
            _announce(console, number, name)
            await recipe.run(console)
        stages = (self._folder(number, "policy") / stage for stage in ("grpo", "dpo"))
        policy = next(stage for stage in stages if (stage / TRAINING_RECORD).exists())
        return _Adapters(str(policy), str(self._folder(number, "reward-model") / "ranker"))

    async def _play(self, number: int, latest: _Adapters, console: Console) -> None:
        def config(name: str, seed: int, settings: Overrides) -> RunConfig:
            _announce(console, number, name)
            own = {
                "out": self._folder(number, name),
                "seed": seed,
                "models.policy.adapter": latest.policy,
                "models.ranker.state_adapter": latest.reward_model,
            }
            return self._config(self.collect, settings, own)

        await run(config("collect", self.seed + number, {}), console)
        templates = _within_reach(RunFolder(self._folder(number, "collect")).episodes())
        if templates and self.practise is not None:
            seed = self.seed + number + _PRACTICE_SEEDS
            await run(config("practise", seed, self.practise), console, templates)

    def _played(self, number: int) -> list[Path]:
        practice = self._folder(number, "practise")
        practised = any(RunFolder(practice).read(EpisodeRecord))
        return [self._folder(number, "collect"), *[practice] * practised]

    def _recipes(self, number: int, latest: _Adapters, first: _Adapters) -> dict[str, Recipe]:
        """The reward model learns afresh from all rounds, and the policy goes on from the last."""

        def recipe(command: str, name: str, folder: str, *settings: Overrides) -> Recipe:
            place = {"recipe": name, "out": self._folder(number, folder)}
            overrides = [each for own in (place, *settings) for each in _flat(own)]
            return recipe_of(command, overrides, self.config_folders)

        config, here = self._config({"arms": "bo5_state"}), self.out / f"round-{number}"
        played = [folder for each in range(1, number + 1) for folder in self._played(each)]
        ranker, start = config.models.ranker.name, first.reward_model
        labelling = {"sources": played, "reward_model": {"name": ranker, "adapter": latest.reward_model}}
        rewarding = {"data": here / "segments", "base": ranker, "start": start, "seed": self.seed}
        improving = {
            "data": here / "choices",
            "base": config.models.policy.name,
            "start": latest.policy,
            "seed": self.seed,
            "page_tokens": config.models.policy.page_budget,
            "reward_model": {"name": ranker, "adapter": here / "reward-model" / "ranker"},
            "world_model": config.arms["bo5_state"].world_model,
            "world_model.model": config.models.world_model.model_dump(),
        }
        return {
            "segments": recipe("mine", "segments", "segments", labelling, self.segments),
            "choices": recipe("mine", "choices", "choices", {"sources": self._played(number)}),
            "reward-model": recipe("train", "reward_model", "reward-model", rewarding, self.reward_model),
            "policy": recipe("train", "improve", "policy", improving, self.improve),
        }

    def _config(self, *settings: Overrides) -> RunConfig:
        common = {"env": self.env, "trained": self.trained, "seed": self.seed}
        overrides = [each for own in (common, self.play, *settings) for each in _flat(own)]
        config = validated(RunConfig, compose_config(overrides, self.config_folders))
        policy, ranker = config.models.policy, config.models.ranker
        if (policy.provider, policy.brief, ranker.provider) != ("local", True, "cross_encoder"):
            raise SetupError("The rounds need a local policy with brief prompts, and a cross-encoder.")
        return config

    def _folder(self, number: int, name: str) -> Path:
        return self.out / f"round-{number}" / name


def _within_reach(episodes: Sequence[EpisodeRecord]) -> set[str]:
    """The templates that are sometimes solved and sometimes not. The others have nothing to teach."""
    solved = {each.template for each in episodes if each.success}
    return solved & {each.template for each in episodes if each.verdict is False}


def _flat(settings: Overrides, prefix: str = "") -> Iterator[str]:
    """As one would type them."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            text = (
                value if isinstance(value, str | Path) else json.dumps(value, default=str, ensure_ascii=False)
            )
            yield f"{prefix}{key}={text}"


def _announce(console: Console, number: int, what: str) -> None:
    console.rule(f"Round {number}: {what}", align="left")

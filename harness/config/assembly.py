"""Turns a run's settings into its environment, models and agents. Nothing is started or called here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from inspect import iscoroutinefunction
from itertools import count
from pathlib import Path
from typing import Any, Protocol

from agent.errors import SetupError
from agent.models.client import Model
from agent.models.providers import connect
from agent.policy import Policy
from agent.policy.exhaustive import EveryAction
from agent.protocols import Ranker, WorldModel
from agent.search import Agent
from harness.browser.rehearsal import ForkRehearsal
from harness.config.components import build
from harness.config.schema import RunConfig
from harness.environment import Environment
from rankers import Judge, LLMJudge


class Loaded(Protocol):
    """A model of either kind."""

    async def check(self) -> str: ...

    async def close(self) -> None: ...


@dataclass(frozen=True)
class _Source:
    """Stands among the models, so that every table names it and a resumed run must have the same one."""

    name: str

    async def check(self) -> str:
        return self.name

    async def close(self) -> None:
        pass


def with_inner_world_models(part: object) -> list[object]:
    """The part, and then the world models inside it, such as its fallback."""
    parts = [part]
    for outer in parts:
        for inner in (getattr(outer, "fallback", None), *getattr(outer, "__dict__", {}).values()):
            if isinstance(inner, WorldModel) and all(inner is not known for known in parts):
                parts.append(inner)
    return parts


def sources_of(part: object) -> dict[str, str]:
    """What a part draws on beside a model, such as a memory or the environment."""
    return {
        type(each).__name__.casefold(): source
        for each in with_inner_world_models(part)
        if isinstance(source := getattr(each, "source", None), str)
    }


class Assembly:
    def __init__(self, config: RunConfig, folder: Path, with_models: bool = True) -> None:
        """Without models there is only the environment, which then has no grader."""
        self.config = config
        self.saved: dict[str, Any] = config.model_dump(mode="json", exclude={"out"})
        """The resolved config."""
        self.models: dict[str, Loaded] = {}
        """By role; only those that some arm uses."""
        self.roles: dict[str, list[str]] = {arm: [] for arm in config.arms}
        self.grader = connect(config.grader, "grader", config.cache)
        env = build(
            config.env,
            ["env"],
            {"grader": lambda: self.grader if with_models else None, "folder": lambda: folder},
        )
        self.env: Environment = conforming(env.instance, Environment, "env")
        self.saved["env"] = env.settings
        self.agents = {arm: self._agent(arm) for arm in config.arms if with_models}

    async def close(self) -> None:
        for model in (*self.models.values(), self.grader):
            await model.close()

    def _agent(self, arm: str) -> Agent:
        policy = self.config.policy_of(arm)
        self.saved["arms"][arm] |= {
            "policy": policy.model_dump(),
            "judge": self.config.judge_of(arm).model_dump(),
        }
        return Agent(
            self._every_action(arm)
            if self.config.arms[arm].every_action
            else Policy(self._model(arm, "policy"), policy),
            self._part(arm, "world_model", WorldModel),
            self._part(arm, "ranker", Ranker),
            self.config.arms[arm].shuffle_predictions,
            self.config.arms[arm].gate,
        )

    def _every_action(self, arm: str) -> EveryAction:
        if self.config.models.ranker.provider != "cross_encoder":
            raise SetupError(f"The arm {arm} ranks a hundred actions a step, and so needs a cross-encoder.")
        return EveryAction(self.config.models.policy.page_budget)

    def _part(self, arm: str, role: str, protocol: type) -> Any:
        spec = getattr(self.config.arms[arm], role)
        if spec is None:
            return None
        supplies = {
            "model": lambda: self._model(arm, role),
            "judge": lambda: self._judge(arm),
            "rehearsal": ForkRehearsal,
        }
        built = build(spec, ["arms", arm, role], supplies)
        self.saved["arms"][arm][role] = built.settings
        for kind, source in sources_of(built.instance).items():
            # Two arms may each have a memory of their own.
            names = (f"{kind} {number}".removesuffix(" 1") for number in count(1))
            name = next(name for name in names if self.models.get(name, _Source(source)) == _Source(source))
            self._shared(arm, name, partial(_Source, source))
        return conforming(built.instance, protocol, f"arms.{arm}.{role}")

    def _model(self, arm: str, role: str) -> Model:
        settings = getattr(self.config.models, role)
        if settings.provider == "cross_encoder":
            raise SetupError(
                f"The arm {arm} needs a language model as its {role}, but models.{role} is a cross-encoder. "
                f"Set models.{role}.provider and models.{role}.name."
            )
        model: Model = self._shared(arm, role, lambda: connect(settings, role, self.config.cache))
        return model

    def _judge(self, arm: str) -> Judge:
        settings = self.config.models.ranker
        if settings.provider != "cross_encoder":
            return LLMJudge(self._model(arm, "ranker"), self.config.judge_of(arm))
        from rankers.cross_encoder import CrossEncoderJudge

        judge: Judge = self._shared(arm, "ranker", lambda: CrossEncoderJudge(settings))
        return judge

    def _shared(self, arm: str, role: str, make: Callable[[], Loaded]) -> Any:
        self.roles[arm].append(role)
        if role not in self.models:
            self.models[role] = make()
        return self.models[role]


def conforming(instance: Any, protocol: type, key: str) -> Any:
    if not isinstance(instance, protocol):
        methods = " and ".join(name for name in vars(protocol) if not name.startswith("_"))
        raise SetupError(f"{key}: {type(instance).__name__} is no {protocol.__name__}; it needs {methods}.")
    for name, wanted in vars(protocol).items():
        if iscoroutinefunction(wanted) and not iscoroutinefunction(getattr(instance, name)):
            raise SetupError(f"{key}: {type(instance).__name__}.{name} must be an `async def`.")
    return instance

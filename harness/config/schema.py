"""Every setting of a run, with its default."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from agent.models.settings import ModelSettings
from agent.policy import PolicySettings
from agent.settings import Settings
from harness.browser import BrowserSettings
from harness.executors.settings import Deployment, DeploymentName, RaySettings
from rankers import JudgeSettings

Component = dict[str, Any]
"""A class named by its import path under `_target_`, with its constructor's arguments."""

_DEFAULT_GRADER = {"provider": "openai", "name": "gpt-4o"}


class Roles(Settings):
    policy: ModelSettings
    world_model: ModelSettings
    ranker: ModelSettings


class ArmSettings(Settings):
    policy: PolicySettings = PolicySettings()
    """Only the keys given here replace the run's."""
    judge: JudgeSettings = JudgeSettings()
    """Likewise."""
    every_action: bool = False
    """Ask no policy, and rank all that it could do."""
    world_model: Component | None = None
    ranker: Component | None = None
    """Without one, the most frequent sample is taken."""
    shuffle_predictions: bool = False
    gate: float = Field(default=1.0, gt=0, le=1)
    """Skip the world model and the ranker when this share of the usable samples agree."""

    @model_validator(mode="after")
    def _predictions_have_a_reader(self) -> Self:
        if self.world_model and not self.ranker:
            raise ValueError("an arm with a world model needs a ranker to read its predictions")
        if self.every_action and not self.ranker:
            raise ValueError("every_action needs a ranker")
        if self.shuffle_predictions and not self.world_model:
            raise ValueError("shuffle_predictions needs a world model")
        return self


class Limits(Settings):
    """An episode that reaches one of its own is scored as it stands. A run that does can be resumed."""

    repeats: PositiveInt = 3
    """How often one action may be taken on the very same page."""
    episode_seconds: PositiveFloat = 1800
    episode_tokens: PositiveInt | None = None
    episode_dollars: PositiveFloat | None = None
    run_seconds: PositiveFloat | None = None
    run_tokens: PositiveInt | None = None
    run_dollars: PositiveFloat | None = None
    errors_in_a_row: PositiveInt = 10
    """So many episodes ending in errors stop the run."""


class RunConfig(Settings):
    env_name: str
    env: Component
    models: Roles
    arms: dict[str, ArmSettings] = Field(min_length=1)
    grader: ModelSettings = ModelSettings.model_validate(_DEFAULT_GRADER)
    """Marks fuzzy answers. Apart from `models`, so that changing the agent never changes the marking."""
    policy: PolicySettings = PolicySettings()
    judge: JudgeSettings = JudgeSettings()
    browser: BrowserSettings = BrowserSettings()
    limits: Limits = Limits()
    max_steps: PositiveInt = 30
    concurrency: PositiveInt = 8
    """Episodes in flight."""
    executor: Literal["local", "ray"] = "local"
    """Where episodes are played: in this process, or on a Ray cluster."""
    ray: RaySettings = RaySettings()
    deployments: dict[DeploymentName, Deployment] = {}  # noqa: RUF012
    """Copies of the environment's sites, on which the arms run at once."""
    seed: int = Field(default=0, ge=0)
    """Picks the task instances, and drives all sampling."""
    cache: Path | None = None
    """A folder in which to keep model replies, and from which to reuse them."""
    out: Path | None = None
    """The run's folder. Defaults to a new one under `results/`."""

    @field_validator("grader", mode="before")
    @classmethod
    def _over_the_default(cls, given: Any) -> Any:
        return _DEFAULT_GRADER | given if isinstance(given, dict) else given

    def judge_of(self, arm: str) -> JudgeSettings:
        return self.judge.model_copy(update=self.arms[arm].judge.model_dump(exclude_unset=True))

    def policy_of(self, arm: str) -> PolicySettings:
        return self.policy.model_copy(update=self.arms[arm].policy.model_dump(exclude_unset=True))

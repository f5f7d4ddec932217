"""The settings that every training recipe has."""

from typing import Any, Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from agent.models.settings import ModelSettings
from agent.settings import Settings


class Stage(Settings):
    steps: NonNegativeInt
    """0 leaves the stage out."""
    batch: PositiveInt = 8
    """Examples in each step, on each device."""
    passes: PositiveInt = 1
    """How often an example is seen. The steps then need so many times fewer of them."""
    micro_batch: PositiveInt = 4
    """The most of them that go through the model at once."""
    learning_rate: PositiveFloat
    checkpoint_steps: PositiveInt = 20
    arguments: dict[str, Any] = {}  # noqa: RUF012
    """Further arguments for TRL's config, such as `use_vllm` or `deepspeed`."""


class GRPOStage(Stage):
    completions: PositiveInt = 8
    """For each example."""
    kl: NonNegativeFloat = 0.04
    temperature: PositiveFloat = 1.0
    max_tokens: PositiveInt = 64


class DPOStage(Stage):
    kl: PositiveFloat = 0.1
    """DPO's beta: how firmly the policy is held to the one that the stage starts from."""
    cloning: NonNegativeFloat = 1.0
    """The weight of plain cloning on the better reply. Without it, DPO can make both replies less likely."""


class RewardModel(ModelSettings):
    provider: Literal["cross_encoder"] = "cross_encoder"

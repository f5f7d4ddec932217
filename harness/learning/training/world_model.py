"""A supervised warm start on compact diffs, and then GRPO on predicted-state matching."""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

from pydantic import PositiveInt
from rich.console import Console

from agent.concurrency import all_of
from agent.dataset import DataSet
from agent.errors import SetupError
from agent.models.settings import ModelSettings
from harness.learning.matchers import open_matcher
from harness.learning.recipes import UserPath
from harness.learning.training import conversation, from_the_thread, in_a_thread
from harness.learning.training.recipe import Training
from harness.learning.training.settings import GRPOStage, Stage
from rankers.preferences.examples import KIND as PREFERENCES
from rankers.preferences.examples import Preference
from world_model.branching import KIND
from world_model.matching import Matcher
from world_model.training import FORMAT_WEIGHT, Examples, Target, format_reward, match_reward


@dataclass(kw_only=True)
class TrainWorldModel(Training):
    prompt: Literal["full", "brief"]
    page_tokens: PositiveInt
    """As `models.world_model.page_tokens` will be in use."""
    target: Target = "diff"
    shares: dict[str, PositiveInt] = field(default_factory=dict)
    """How many examples a site gives in its turn, if not one."""
    supervised: Stage
    grpo: GRPOStage
    matcher: ModelSettings | None = None
    """GRPO's judge. By default the programmatic one."""
    alternatives: PositiveInt = 1
    """How many a prediction is matched against. More take the luck out of a small batch's reward."""
    leave_out: UserPath | None = None
    """A preference set, whose states stay new to the model so that a ranker can train on its predictions."""

    async def run(self, console: Console) -> None:
        if not (self.supervised.steps or self.grpo.steps):
            raise SetupError("supervised.steps and grpo.steps are both 0, which leaves nothing to train.")
        data = DataSet(self.data, KIND)
        steps = DataSet(self.leave_out, PREFERENCES).read(Preference) if self.leave_out else ()
        left_out = {step.state for step in steps}
        examples = Examples(data, self.prompt == "brief", self.page_tokens, self.seed, left_out, self.shares)
        provenance = {key: getattr(self, key) for key in ("prompt", "page_tokens", "target", "shares")}
        states = [point.state for point in examples.points]
        driver = self.driver(data, states, console, **provenance, left_out=len(left_out))

        def contrasts(count: int) -> list[dict[str, Any]]:
            return [
                {"prompt": conversation(prompt), "real": real, "others": others}
                for prompt, real, others in islice(examples.contrasts(self.alternatives), count)
            ]

        async with AsyncExitStack() as stack:
            name, matcher = await open_matcher(self.matcher if self.grpo.steps else None, stack)
            rewards = _rewards(matcher, data)
            await in_a_thread(
                lambda: driver.supervise(
                    "supervised", self.supervised, lambda: examples.supervised(self.target)
                )
            )
            driver.provenance = {**driver.provenance, "matcher": name, "alternatives": self.alternatives}
            await in_a_thread(lambda: driver.reinforce("grpo", self.grpo, contrasts, rewards))
        self.say_where(driver, console)


def _rewards(matcher: Matcher, data: DataSet) -> dict[Callable[..., list[float]], float]:
    wait_for = from_the_thread()

    def match(
        completions: Sequence[Any], real: Sequence[str], others: Sequence[Any], **_: Any
    ) -> list[float]:
        judged = (
            match_reward(matcher, data, completion[0]["content"], *states)
            for completion, *states in zip(completions, real, others, strict=True)
        )
        return list(wait_for(all_of(judged)))

    def format(completions: Sequence[Any], **_: Any) -> list[float]:
        return [format_reward(completion[0]["content"]) for completion in completions]

    return {match: 1.0, format: FORMAT_WEIGHT}

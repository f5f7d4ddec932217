"""The recipes that train the local policy: cloning, and then DPO and GRPO on its shortest solutions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any

from pydantic import PositiveInt
from rich.console import Console

from agent.actions import parse_action
from agent.concurrency import all_of
from agent.dataset import DataSet
from agent.errors import SetupError
from agent.models.messages import Message
from agent.models.settings import BRIEF_PAGE_TOKENS
from agent.policy.brief import brief_prompt
from agent.policy.cloning import lessons
from agent.policy.grammar import brief_reply
from harness.config.schema import Component
from harness.learning.evaluating.predictions import open_world_model
from harness.learning.training import conversation, from_the_thread, in_a_thread
from harness.learning.training.recipe import OneStage, Training
from harness.learning.training.settings import DPOStage, GRPOStage, RewardModel
from rankers.cross_encoder import CrossEncoderJudge
from rankers.improving import hardest_first, reply_reward
from rankers.preferences.examples import KIND, Preference
from rankers.training import Examples


@dataclass(kw_only=True)
class ClonePolicy(OneStage):
    """Behaviour cloning on the positives, so that rankers are tested on a competent policy's candidates."""

    page_tokens: PositiveInt = BRIEF_PAGE_TOKENS

    async def run(self, console: Console) -> None:
        examples = self.examples()
        steps = examples.steps

        hidden = 0

        def replies() -> Iterator[tuple[list[Message], str]]:
            nonlocal hidden
            for step in steps:
                action = parse_action(step.positive.action)
                taught = list(lessons(examples.situation(step), action, self.page_tokens))
                hidden += not taught
                yield from taught

        driver = self.driver(
            examples.data, [step.state for step in steps], console, page_tokens=self.page_tokens
        )
        driver.supervise("policy", self.supervised, replies)
        if hidden:
            console.print(
                f"Left out: {hidden:,} × a step that the brief policy has no action for, or whose "
                "element is too far down for page_tokens."
            )
        self.say_where(driver, console)


@dataclass(kw_only=True)
class ImprovePolicy(Training):
    dpo: DPOStage
    grpo: GRPOStage
    reward_model: RewardModel
    world_model: Component = field(default_factory=dict)
    """For a reward model that reads predictions."""
    page_tokens: PositiveInt = BRIEF_PAGE_TOKENS

    async def run(self, console: Console) -> None:
        if not (self.dpo.steps or self.grpo.steps):
            raise SetupError("dpo.steps and grpo.steps are both 0, which leaves nothing to train.")
        examples = Examples(DataSet(self.data, KIND), self.seed)
        steps = hardest_first(examples.steps)
        driver = self.driver(
            examples.data, [step.state for step in steps], console, page_tokens=self.page_tokens
        )

        def prompts(count: int) -> list[dict[str, Any]]:
            situations = map(examples.situation, steps[:count])
            return [
                {"prompt": conversation(brief_prompt(each, self.page_tokens, examples=False)), "step": number}
                for number, each in enumerate(situations)
            ]

        async with AsyncExitStack() as stack:
            reward, names = await self._reward(examples, steps, stack) if self.grpo.steps else ({}, [])
            await in_a_thread(lambda: driver.contrast("dpo", self.dpo, lambda: self._pairs(examples, steps)))
            driver.provenance = {**driver.provenance, "reward_model": names}
            await in_a_thread(lambda: driver.reinforce("grpo", self.grpo, prompts, reward))
        self.say_where(driver, console)

    def _pairs(
        self, examples: Examples, steps: Sequence[Preference]
    ) -> Iterator[tuple[list[Message], str, str]]:
        for step in steps:
            situation = examples.situation(step)
            better, worse = (
                brief_reply(situation, self.page_tokens, parse_action(each.action))
                for each in (step.positive, step.negatives[0])
            )
            yield brief_prompt(situation, self.page_tokens, examples=False), better, worse

    async def _reward(
        self, examples: Examples, steps: Sequence[Preference], stack: AsyncExitStack
    ) -> tuple[dict[Callable[..., Any], float], list[str]]:
        judge = CrossEncoderJudge(self.reward_model)
        frozen = (
            await open_world_model(self.world_model, ["world_model"], stack) if self.world_model else None
        )
        wait_for = from_the_thread()

        def reward_model(completions: Sequence[Any], step: Sequence[int], **_: Any) -> list[float]:
            asked = [(number, each[0]["content"]) for number, each in zip(step, completions, strict=True)]
            situations = {number: examples.situation(steps[number]) for number in set(step)}
            rewards = {
                (number, reply): reply_reward(
                    judge,
                    frozen.world_model if frozen else None,
                    situations[number],
                    parse_action(steps[number].positive.action),
                    reply,
                    self.page_tokens,
                )
                for number, reply in set(asked)
            }
            given = dict(zip(rewards, wait_for(all_of(rewards.values())), strict=True))
            return [given[each] for each in asked]

        return {reward_model: 1.0}, [await judge.check(), *([frozen.name] if frozen else [])]

"""Preference sets from another: checked by a teacher, with predictions, or with a policy's mistakes."""

from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from zlib import crc32

from rich.console import Console

from agent.actions import parse_action
from agent.concurrency import all_of
from agent.dataset import DataSet
from agent.errors import SetupError
from agent.experience import Move
from agent.models.settings import ModelSettings
from agent.policy import Policy, PolicySettings
from agent.policy.cloning import way_to
from agent.policy.voting import same_choice
from agent.search import predicted
from agent.situation import Situation
from harness.config.schema import Component
from harness.learning.evaluating.predictions import open_world_model
from harness.learning.journal import code_digest
from harness.learning.mining.preferences import open_outcomes
from harness.learning.mining.revising import Revising
from harness.learning.recipes import UserPath, opened
from rankers.preferences.examples import KIND, Negative, Option, Preference
from rankers.preferences.teacher import verified
from rankers.published import Layout
from world_model import branching


@dataclass(kw_only=True)
class Verify(Revising):
    teacher: ModelSettings
    layout: Layout = field(default_factory=Layout)

    async def run(self, console: Console) -> None:
        async def revise(step: Preference, situation: Situation) -> Preference:
            rationales = await all_of(
                verified(
                    teacher,
                    self.layout,
                    situation,
                    step.positive,
                    each,
                    f"{step.task} {step.state} {each.action}",
                )
                for each in step.negatives
            )
            kept = zip(step.negatives, rationales, strict=True)
            return step.model_copy(
                update={
                    "negatives": [each.model_copy(update={"rationale": why}) for each, why in kept if why]
                }
            )

        data = DataSet(self.data, KIND)
        async with AsyncExitStack() as stack:
            teacher = opened(self.teacher, "teacher", stack)
            name = await teacher.check()
            wording = self.layout.template_file and crc32(self.layout.template_file.expanduser().read_bytes())
            facts = [name, self.teacher.deciding, self.layout.model_dump(mode="json"), wording]
            await self.revise_all(
                data, self.chosen(data), revise, facts, f"Model-labelled, by {name}.", console
            )


@dataclass(kw_only=True)
class Predict(Revising):
    world_model: Component

    async def run(self, console: Console) -> None:
        async def with_prediction[T: Option](option: T, situation: Situation) -> T:
            text = await predicted(frozen.world_model, situation, parse_action(option.action))
            return option.model_copy(update={"prediction": text})

        async def revise(step: Preference, situation: Situation) -> Preference:
            positive, *negatives = await all_of(
                with_prediction(each, situation) for each in (step.positive, *step.negatives)
            )
            return step.model_copy(update={"positive": positive, "negatives": negatives})

        data = DataSet(self.data, KIND)
        async with AsyncExitStack() as stack:
            frozen = await open_world_model(self.world_model, ["world_model"], stack)
            if frozen.peeks:
                raise SetupError("Peek needs a live site, so it cannot predict for a stored preference set.")
            steps = self.chosen(data)
            frozen.require_new(
                (step.state for step in steps),
                "A ranker would come to trust it too much. Give a memory as_if_new=true, or train a model "
                f"with leave_out={self.data}.",
            )
            await self.revise_all(
                data, steps, revise, frozen.fingerprint, f"Predictions by {frozen.name}.", console
            )


@dataclass(kw_only=True)
class Sample(Revising):
    """Replaces the rules' negatives by what a policy really proposes there, to test rankers on."""

    model: ModelSettings
    policy: PolicySettings = field(default_factory=PolicySettings)
    branches: UserPath | None = None

    async def run(self, console: Console) -> None:
        async def revise(step: Preference, situation: Situation) -> Preference:
            # Where the policy must read on to see the element, it is asked once it has.
            _, parts = way_to(situation, parse_action(step.positive.action), self.model.page_budget)
            seed = crc32(f"{step.task} {step.state}".encode()) >> 2
            proposal = await policy.propose(replace(parts[-1] if parts else situation, seed=seed))
            steps = data.steps([(step.state, step.positive.action), *step.onward])
            afters = [*(page for page, _ in steps[1:]), None]
            rest = [Move(page, action, after) for (page, action), after in zip(steps, afters, strict=True)]
            right = [
                each
                for each in proposal.candidates
                if same_choice(each.action, rest[0].action, situation) or outcomes.as_good(each.action, rest)
            ]
            wrong = [
                Negative(action=str(each.action), rule="sampled", votes=each.votes)
                for each in proposal.candidates
                if each not in right
            ]
            # Without its prediction, if it had one, since that would give it away.
            bare = Option(action=step.positive.action, votes=right[0].votes if right else 0)
            return step.model_copy(
                update={"positive": bare, "negatives": wrong[: self.policy.candidates - 1]}
            )

        data, outcomes = DataSet(self.data, KIND), open_outcomes(self.branches)
        async with AsyncExitStack() as stack:
            policy = Policy(opened(self.model, "policy", stack), self.policy)
            name = await policy.model.check()
            branches = self.branches and DataSet(self.branches, branching.KIND).description.digest
            facts = [name, self.model.deciding, self.policy.model_dump(), branches, code_digest("agent")]
            await self.revise_all(
                data, self.chosen(data), revise, facts, f"Negatives sampled from {name}.", console
            )

"""A frozen language model as the world model."""

from dataclasses import dataclass

from agent.actions import Action
from agent.errors import ModelError
from agent.models.client import Model
from agent.models.messages import Request
from agent.prompts.context import ask
from agent.prompts.replies import tagged
from agent.situation import Situation
from world_model.effects import foregone
from world_model.prompts import TAG, messages_for

_ONE_LINE = rf"<{TAG}>[^<\n]{{1,120}}</{TAG}>"
"""An untrained tiny model would run on."""


@dataclass(frozen=True)
class LLMWorldModel:
    model: Model

    async def predict(self, situation: Situation, action: Action) -> str:
        if known := foregone(action):
            return known
        settings = self.model.settings
        examples = settings.brief and not settings.is_trained

        def request(budget: int) -> Request:
            return Request(
                messages_for(situation, action, budget, settings.brief, examples),
                max_tokens=64 if settings.brief else 256,
                seed=situation.seed,
                pattern=_ONE_LINE if examples else None,
            )

        reply = (await ask(self.model, situation, request)).texts[0]
        prediction = tagged(reply, TAG)
        if prediction is None:
            raise ModelError(f"The reply has no <{TAG}>: {reply[:200]!r}")
        return prediction

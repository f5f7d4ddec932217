"""What the brief policy is taught at one step of a demonstration."""

from collections.abc import Iterator
from dataclasses import replace

from agent.actions import Action
from agent.models.messages import Message
from agent.page.budget import NEXT_PART
from agent.policy.brief import brief_prompt
from agent.policy.grammar import brief_reply
from agent.situation import Situation

_MOST_PARTS = 3


def lessons(situation: Situation, action: Action, budget: int) -> Iterator[tuple[list[Message], str]]:
    """Prompts and their replies. The policy can name only what it is shown, so it may read on first."""
    steps = []
    for part in range(situation.page.part + 1, situation.page.part + 1 + _MOST_PARTS):
        if not action.element or f"[{action.element}] " in situation.page_text(budget):
            for shown, taken in [*steps, (situation, action)]:
                yield brief_prompt(shown, budget, examples=False), brief_reply(shown, budget, taken)
            return
        steps.append((situation, NEXT_PART))
        page = replace(situation.page, part=part)
        situation = replace(
            situation, page=page, history=[*situation.history, situation.turn(NEXT_PART, page)]
        )

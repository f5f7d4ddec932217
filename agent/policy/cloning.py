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
    parts = reading_on(situation, action, budget)
    for shown in parts:
        reply = brief_reply(shown, budget, action if shown is parts[-1] else NEXT_PART)
        yield brief_prompt(shown, budget, examples=False), reply


def reading_on(situation: Situation, action: Action, budget: int) -> list[Situation]:
    """At each part of the page, up to the one that shows the action's element. Empty if that is far on."""
    parts = [situation]
    while action.element and f"[{action.element}] " not in situation.page_text(budget):
        if len(parts) == _MOST_PARTS:
            return []
        page = replace(situation.page, part=situation.page.part + 1)
        history = [*situation.history, situation.turn(NEXT_PART, page)]
        parts.append(situation := replace(situation, page=page, history=history))
    return parts

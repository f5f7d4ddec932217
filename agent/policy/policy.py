"""The policy: a language model that proposes what to do next."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from pydantic import Field, NonNegativeFloat, PositiveInt

from agent.actions import Reply, parse_reply
from agent.errors import ActionError
from agent.models.client import Model
from agent.models.messages import Message, Request
from agent.page import Page
from agent.policy.brief import brief_prompt
from agent.policy.grammar import reply_pattern
from agent.policy.voting import tally
from agent.prompts import template
from agent.prompts.context import ask, full_prompt
from agent.protocols import Candidate
from agent.records import Rejection
from agent.settings import Settings
from agent.situation import Situation

_REMEMBERED_STEPS = 10

# The policy's earlier reasoning is its only memory of other pages. It stays out of the shared opening.
_JOB = template("""
{% if notes %}
Your reasoning at earlier steps:
{% for note in notes %}
- {{ note | truncate(400) }}
{% endfor %}

{% endif %}
Choose the next action. End with one call, as in <action>click('12')</action>.
""")
_CORRECTION = template(
    "That reply cannot be used. {{ reason }} Reply again, with one call in <action></action>."
)


class PolicySettings(Settings):
    samples: PositiveInt = 20
    """Replies drawn at each step."""
    candidates: int = Field(default=5, ge=1, le=26)
    """K: how many of the most frequent actions are kept."""
    temperature: NonNegativeFloat = 1.0
    top_p: float = Field(default=0.95, gt=0, le=1)
    copying: bool = False
    """Where replies follow a grammar: type and answer only with numbers, or words of the goal or the page."""
    attempts: PositiveInt = 3
    """How often to ask at one step before giving up on a usable reply."""


@dataclass(frozen=True)
class Proposal:
    candidates: Sequence[Candidate]
    """The most voted first. Empty if no reply was usable."""
    rejections: Sequence[Rejection]
    agreement: float
    """The leading candidate's share of the usable replies."""


class Proposer(Protocol):
    @property
    def page_budget(self) -> int: ...

    async def propose(self, situation: Situation) -> Proposal: ...


@dataclass(frozen=True)
class Policy:
    model: Model
    settings: PolicySettings

    @property
    def page_budget(self) -> int:
        return self.model.settings.page_budget

    async def propose(self, situation: Situation) -> Proposal:
        replies: list[Reply] = []
        rejections: list[Rejection] = []
        corrections: list[Message] = []
        for _ in range(self.settings.attempts):
            completion = await ask(self.model, situation, partial(self._request, situation, corrections))
            for text in completion.texts:
                try:
                    replies.append(_grounded(parse_reply(text), situation.page))
                except ActionError as error:
                    rejections.append(Rejection(reply=text, reason=str(error)))
            if replies:
                break
            corrections += [
                Message("assistant", rejections[-1].reply[-1000:].strip() or "(empty)"),
                Message("user", _CORRECTION.render(reason=rejections[-1].reason)),
            ]
        candidates = tally(replies, situation, self.settings.candidates)
        return Proposal(candidates, rejections, candidates[0].votes / len(replies) if replies else 0)

    def _request(self, situation: Situation, corrections: Sequence[Message], budget: int) -> Request:
        brief, local = self.model.settings.brief, self.model.settings.provider == "local"
        if brief:
            messages = brief_prompt(situation, budget, examples=not self.model.settings.is_trained)
        else:
            notes = [" ".join(turn.reasoning.split()) for turn in situation.history if turn.reasoning]
            job = _JOB.render(notes=notes[-_REMEMBERED_STEPS:])
            # After a lone reply nothing reads this page again, and some providers charge to cache it.
            messages = full_prompt(situation, budget, job, reused=self.settings.samples > 1)
        return Request(
            [*messages, *corrections],
            max_tokens=128 if brief else 1024,
            temperature=self.settings.temperature,
            top_p=self.settings.top_p,
            n=self.settings.samples if self.settings.temperature else 1,
            seed=situation.seed,
            pattern=reply_pattern(situation, budget, brief, self.settings.copying)
            if brief or local
            else None,
        )


def _grounded(reply: Reply, page: Page) -> Reply:
    element = reply.action.element
    if element is not None and element not in page.elements:
        raise ActionError(f"The page has no element with the id {element!r}.")
    return reply

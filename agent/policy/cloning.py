"""What the brief policy is taught at one step of a demonstration."""

from collections.abc import Iterator
from dataclasses import replace

from agent.actions import Action, Answer, Click, Fill, Press
from agent.models.messages import Message
from agent.page.budget import NEXT_PART
from agent.page.relevance import whole_word
from agent.page.stored import StoredPage
from agent.page.wording import shown_ids
from agent.policy.brief import brief_prompt
from agent.policy.copying import texts_shown
from agent.policy.grammar import VERDICTS, brief_reply, words_for
from agent.policy.voting import leads_to
from agent.situation import Situation

_MOST_PARTS = 3


def lessons(situation: Situation, action: Action, budget: int) -> Iterator[tuple[list[Message], str]]:
    """Prompts and their replies. The policy can name only what it is shown, so it may read on first.

    An action that its grammar lacks teaches nothing.
    """
    if isinstance(action, Fill) and action.press_enter:
        yield from _typing_then_enter(situation, replace(action, press_enter=False), budget)
        return
    action, parts = way_to(situation, action, budget)
    if not parts or words_for(parts[-1], budget, action) is None:
        return
    for shown in parts:
        reply = brief_reply(shown, budget, action if shown is parts[-1] else NEXT_PART)
        yield brief_prompt(shown, budget, examples=False), reply


def _typing_then_enter(situation: Situation, fill: Fill, budget: int) -> Iterator[tuple[list[Message], str]]:
    """To this policy they are two steps, and the page between them is the first with the field filled."""
    if not (typing := list(lessons(situation, fill, budget))):
        return
    yield from typing
    shown = way_to(situation, fill, budget)[1][-1]
    filled = StoredPage.of(replace(shown.page, part=0)).restored()  # A copy, however deep the page.
    filled.elements[fill.bid].value = fill.value
    after = replace(shown, page=filled, history=[*shown.history, shown.turn(fill, filled)])
    yield from lessons(after, Press(fill.bid, "Enter"), budget)


def way_to(situation: Situation, action: Action, budget: int) -> tuple[Action, list[Situation]]:
    """The action as the policy can take it, and the parts of the page that it reads until then."""
    action = _nearest_way(situation, action, budget)
    return action, _reading_on(situation, action, budget)


def _nearest_way(situation: Situation, action: Action, budget: int) -> Action:
    """For a link that is not shown, one to the same address that is."""
    elements, shown = situation.page.elements, shown_ids(situation.page_text(budget))
    if not isinstance(action, Click) or action.bid in shown or not (url := leads_to(action, situation.page)):
        return action
    twins = (action.on(bid) for bid in elements if bid in shown)
    return next((twin for twin in twins if leads_to(twin, situation.page) == url), action)


def _reading_on(situation: Situation, action: Action, budget: int) -> list[Situation]:
    """At each part of the page, up to the one with the action's element or answer.

    Empty if the element is far on. An answer that no part shows was worked out, and is given at once.
    """
    parts = [situation]
    while not _in_sight(situation, action, budget):
        if len(parts) == _MOST_PARTS:
            return [] if action.element else parts[:1]
        page = replace(situation.page, part=situation.page.part + 1)
        history = [*situation.history, situation.turn(NEXT_PART, page)]
        parts.append(situation := replace(situation, page=page, history=history))
    return parts


def _in_sight(situation: Situation, action: Action, budget: int) -> bool:
    if isinstance(action, Answer) and action.text not in VERDICTS:
        return any(map(whole_word(action.text).search, texts_shown(situation, budget)))
    return not action.element or action.element in shown_ids(situation.page_text(budget))

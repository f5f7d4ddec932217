"""Negatives that end the task. Judges favour stopping, and none of the six rules ever proposes it."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from agent.actions import DONE, Action, Answer, Infeasible, Stop
from agent.experience import Move, Trajectory
from agent.page import Node, Page
from agent.page.relevance import most_relevant, whole_word
from agent.policy.answers import LONGEST_ANSWER
from rankers.preferences.rules import Step

_FURNITURE = ("navigation", "banner", "contentinfo")


@dataclass(frozen=True)
class Ends:
    """How a site's tasks ended. Negatives borrow their words, so that no wording tells."""

    excuses: Sequence[Infeasible]
    answers: Sequence[str]

    @classmethod
    def of(cls, demonstrations: Sequence[Trajectory]) -> Ends:
        lasts = [each.moves[-1] for each in demonstrations]
        excuses = [move.action for move in lasts if isinstance(move.action, Infeasible)]
        return cls(excuses, list(filter(None, map(looked_up, lasts))))


def stops(step: Step, ends: Ends, dice: random.Random) -> Iterator[tuple[str, Action]]:
    """Each with the name of its rule."""
    last = step.demonstration.moves[-1]
    answer = looked_up(last)
    wrong = [Answer(text) for text in _wrong_answers(step.move.page, answer, dice)] if answer else []
    giving_up = (
        [] if isinstance(last.action, Infeasible) else dice.sample(ends.excuses, min(len(ends.excuses), 1))
    )
    if answer:  # First, so that a later rule names what both propose.
        yield "premature_stop", DONE
        yield from (("echoed_answer", Answer(text)) for text in _echoes(step, answer, dice))
    if isinstance(step.move.action, Stop):
        claims = [DONE] if isinstance(last.action, Infeasible) else wrong[:2]
        yield from (("wrong_answer", action) for action in (*claims, *giving_up))
    else:
        claim = wrong[0] if wrong else DONE
        yield from (("premature_stop", each) for each in (claim, *dice.choice([giving_up, [], []])))
    if answer and ends.answers:
        hearsay = dice.choice(ends.answers)
        if hearsay.casefold() != answer.casefold() and not shows(step.move.page, hearsay):
            yield "made_up_answer", Answer(hearsay)


def looked_up(last: Move) -> str | None:
    """The answer, if the last page shows it. Any other only says that the work is done."""
    answer = last.action.text if isinstance(last.action, Answer) else ""
    telling = answer.strip().casefold() not in ("", DONE.text.casefold())
    return answer if telling and shows(last.page, answer) else None


def shows(page: Page, answer: str) -> bool:
    whole = whole_word(answer)
    return any(whole.search(text) for _, text in _texts(page.root))


def _wrong_answers(page: Page, answer: str, dice: random.Random) -> list[str]:
    """Texts of the page that have the answer's role and form, the most alike first."""
    right = answer.casefold()
    found = _sayable(page)
    roles = {role for role, text in found if text.casefold() == right}
    peers = {text for role, text in found if role in roles}
    others = sorted(
        {text for _, text in found if right not in text.casefold() and text.casefold() not in right}
    )
    dice.shuffle(others)
    return sorted(others, key=lambda text: (text not in peers, -fuzz.ratio(_form(text), _form(answer))))


def _echoes(step: Step, answer: str, dice: random.Random) -> list[str]:
    """What a policy copies by mistake: a text that repeats the goal, and any other."""
    texts = sorted({text for _, text in _sayable(step.move.page) if text.casefold() != answer.casefold()})
    relevant = [texts[index] for index in most_relevant(texts, step.demonstration.goal)]
    return [dice.choice(each) for each in (relevant, texts) if each]


def _sayable(page: Page) -> list[tuple[str, str]]:
    return [(role, text) for role, text in _texts(page.root) if len(text) <= LONGEST_ANSWER]


def _texts(node: Node) -> Iterator[tuple[str, str]]:
    """Each after its role. Leaves out the site's furniture, which nobody would give as an answer."""
    pending = [node]
    while pending:
        if (node := pending.pop()).role not in _FURNITURE:
            yield from ((node.role, text) for text in (node.name, node.value) if text)
            pending.extend(node.children)


def _form(text: str) -> str:
    return re.sub(r"\d", "9", re.sub(r"[A-Z]", "A", re.sub(r"[a-z]", "a", text)))

"""Negatives that end the task. Judges favour stopping, and none of the six rules ever proposes it."""

import random
import re
from collections.abc import Iterator

from rapidfuzz import fuzz

from agent.actions import Action, Answer, Infeasible, Stop
from agent.page import Page
from rankers.preferences.rules import Step

_DONE = Answer("Done")
_LONGEST_ANSWER = 60


def stops(step: Step, dice: random.Random) -> Iterator[tuple[str, Action]]:
    """Each with the name of its rule."""
    last = step.demonstration.moves[-1]
    answer = last.action.text if isinstance(last.action, Answer) else ""
    # An answer that the last page shows was looked up. Any other only says that the work is done.
    looked_up = bool(answer) and any(answer.casefold() in text.casefold() for text in _texts(last.page))
    wrong = _wrong_answers(step.move.page, answer, dice) if looked_up else []
    if not isinstance(step.move.action, Stop):
        yield "premature_stop", Answer(wrong[0]) if wrong else _DONE
    else:
        yield from (("wrong_answer", Answer(text)) for text in wrong[:2])
        yield (
            "wrong_answer",
            _DONE if isinstance(last.action, Infeasible) else Infeasible("It cannot be done."),
        )


def _wrong_answers(page: Page, answer: str, dice: random.Random) -> list[str]:
    """Texts of the page that have the answer's form, the most alike first."""
    right = answer.casefold()
    texts = sorted({text for text in _texts(page) if len(text) <= _LONGEST_ANSWER})
    others = [text for text in texts if right not in text.casefold() and text.casefold() not in right]
    dice.shuffle(others)
    return sorted(others, key=lambda text: -fuzz.ratio(_form(text), _form(answer)))


def _texts(page: Page) -> Iterator[str]:
    return (text for node in page.root.walk() for text in (node.name, node.value) if text)


def _form(text: str) -> str:
    return re.sub(r"\d", "9", re.sub(r"[A-Z]", "A", re.sub(r"[a-z]", "a", text)))

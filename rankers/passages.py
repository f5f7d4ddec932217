"""What a trained cross-encoder reads: the situation as a query, and each candidate as a passage."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, takewhile

from agent.actions import Answer, Fill
from agent.identity import identities, relative
from agent.page import Page
from agent.page.budget import NEXT_PART
from agent.page.relevance import most_relevant, quoted_in, stems, whole_word
from agent.page.tokens import clip
from agent.protocols import Candidate
from agent.situation import Situation

# Together well within BERT's 512 tokens, so that no candidate is ever cut off.
_GOAL_TOKENS, _PART_TOKENS, _PREDICTION_TOKENS, _REMEMBERED_STEPS = 120, 16, 36, 3
_MOST_PLACES, _LOOK_BACK = 20, 7
_ID = re.compile(r"\('\w+',?")
_PUNCTUATION = re.compile(r"['\"()]")


def pairs(situation: Situation, candidates: Sequence[Candidate]) -> tuple[str, list[str]]:
    """The query has where the agent is, what it has just done, and the goal's words that are still unmet.

    A passage opens with those that it meets. Unlike a name, that means the same on a new kind of task.
    """
    done = [_gesture(turn.description) for turn in situation.history if turn.action != NEXT_PART]
    address = relative(situation.page.url, situation.page)
    met = stems(" ".join([*done, address, address.replace("/", " #")]))
    left = {stem: word for stem, word in stems(situation.goal).items() if stem not in met}
    quoted = stems(" ".join(quoted_in(situation.goal)))
    unmet = {
        label: " ".join(word for stem, word in left.items() if (stem in quoted) == (label == "Quoted"))
        for label in ("Left", "Quoted")
    }

    def meeting(text: str, label: str) -> str:
        found = stems(text)
        words = " ".join(word for stem, word in left.items() if stem in found)
        return words and f"{label} {clip(words, _PART_TOKENS)}. "

    def passage(candidate: Candidate) -> str:
        action, prediction = _action(situation, candidate), candidate.prediction or ""
        brings = meeting(prediction, "Brings") if candidate.action.element else ""
        return f"{meeting(action, 'Meets')}{action}. {brings}{clip(prediction, _PREDICTION_TOKENS)}".rstrip()

    query = (
        f"{clip(situation.goal, _GOAL_TOKENS)} Done: {'; '.join(done[-_REMEMBERED_STEPS:]) or 'nothing'}. "
        f"On: {clip(address, _PART_TOKENS)}"
        + "".join(f" {label}: {clip(words, _PART_TOKENS)}" for label, words in unmet.items() if words)
    )
    return query, list(map(passage, candidates))


def _action(situation: Situation, candidate: Candidate) -> str:
    """With what tells the element from its like, and without its id, which means nothing on another page."""
    action, bid = candidate.action, candidate.action.element or ""
    if isinstance(action, Answer):
        gesture = _gesture(f"say {action.text}")
        place = clip(_evidence(situation, action), 3 * _PART_TOKENS)
    else:
        gesture = " ".join([_gesture(situation.describe(action)), *_condition(situation.page, bid)])
        gesture += " as quoted" * (isinstance(action, Fill) and action.value in quoted_in(situation.goal))
        place = clip(_place(situation.page, bid), _PART_TOKENS)
    return f"{gesture}{place and ' in '}{place}"


def _condition(page: Page, bid: str) -> list[str]:
    """What shows that the element has been dealt with already."""
    if (node := page.elements.get(bid)) is None:
        return []
    filled = ["filled"] * bool(node.value and "editable" in node.states)
    return [*filled, *(state for state in node.states if state in ("checked", "selected", "expanded"))]


def _place(page: Page, bid: str) -> str:
    """Its row, or for one of several twins, the texts before it, the nearest first."""
    known = identities(page)
    if (own := known.get(bid)) is None or own.item not in ("", own.name):
        return own.item if own else ""
    if not own.ordinal and own._replace(ordinal=1) not in known.values():
        return ""
    texts = [node.name for node in takewhile(lambda node: node.id != bid, page.root.walk()) if node.name]
    repeated = Counter(node.name for node in page.root.walk())
    nearest = [text for text in reversed(texts) if repeated[text] == 1][:2]
    return " ".join(clip(text, _PART_TOKENS // 2) for text in nearest)


def _evidence(situation: Situation, answer: Answer) -> str:
    """The page's texts around the answer, which is a `*`: of several places, the one most like the goal."""
    texts = [text for node in situation.page.root.walk() if (text := node.value or node.name)]
    whole, sought = whole_word(answer.text.strip()), stems(situation.goal).keys()

    def around(at: int) -> str:
        """Led by what the goal names a little further up, such as the title of the answer's row."""
        above = texts[max(at - _LOOK_BACK, 0) : max(at - 1, 0)]
        subject = max(reversed(above), key=lambda text: len(stems(text).keys() & sought), default="")
        named = [subject] if stems(subject).keys() & sought else []
        before, own, after = texts[at - 1 : at], whole.sub("*", texts[at], count=1), texts[at + 1 : at + 2]
        half = _PART_TOKENS // 2
        return " ".join(clip(text, half * (1 + (text is own))) for text in (*named, *before, own, *after))

    hits = (at for at, text in enumerate(texts) if answer.text.strip() and whole.search(text))
    places = list(map(around, islice(hits, _MOST_PLACES)))
    return places[(most_relevant(places, situation.goal) or [0])[0]] if places else ""


def _gesture(description: str) -> str:
    """`fill('7', 'Lima') on textbox 'City'` becomes `fill Lima textbox City`."""
    call, on, element = description.rpartition(") on ")
    parts = (_ID.sub(" ", call, count=1), element) if on else (description,)
    return " ".join(clip(" ".join(_PUNCTUATION.sub(" ", part).split()), 2 * _PART_TOKENS) for part in parts)

"""A small cross-encoder as the judge, for machines that cannot afford a language model."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, takewhile
from time import perf_counter

import numpy as np

from agent.actions import Answer
from agent.identity import identities, relative
from agent.models.local import CrossEncoder
from agent.models.settings import ModelSettings
from agent.page import Page
from agent.page.relevance import most_relevant
from agent.page.tokens import clip
from agent.protocols import Candidate
from agent.records import Span, Usage
from agent.records.accounts import report
from agent.situation import Situation
from rankers.judge import Verdict

# Together well within BERT's 512 tokens, so that no candidate is ever cut off.
_GOAL_TOKENS, _PART_TOKENS, _PREDICTION_TOKENS, _REMEMBERED_STEPS = 120, 16, 48, 3
_MOST_PLACES = 20
_ID = re.compile(r"\('\w+',?")
_PUNCTUATION = re.compile(r"['\"()]")


class CrossEncoderJudge:
    def __init__(self, settings: ModelSettings) -> None:
        self._name = settings.name
        self._plain = self._with_state = _Reader(settings)
        if settings.state_adapter:
            self._with_state = _Reader(settings.model_copy(update={"adapter": settings.state_adapter}))

    async def check(self) -> str:
        names = [await each.encoder.check() for each in (self._plain, self._with_state)]
        return ", and for predicted states ".join(dict.fromkeys(names))

    async def close(self) -> None:
        for each in (self._plain, self._with_state):
            await each.encoder.close()

    async def compare(self, situation: Situation, shown: Sequence[Candidate]) -> Verdict:
        started = perf_counter()
        reader = self._with_state if any(each.prediction for each in shown) else self._plain
        logits, tokens = await reader.encoder.score(reader.pairs(situation, shown))
        usage = Usage(prompt_tokens=tokens, cached_tokens=0, completion_tokens=0, reasoning_tokens=0, cost=0)
        report(
            Span(kind="call", role="ranker", name=self._name, seconds=perf_counter() - started, usage=usage)
        )
        odds = np.exp(np.subtract(logits, max(logits)))
        return Verdict((odds / odds.sum()).tolist())


class _Reader:
    def __init__(self, settings: ModelSettings) -> None:
        self.encoder, self._trained = CrossEncoder(settings.name, settings.adapter), settings.is_trained

    def pairs(self, situation: Situation, shown: Sequence[Candidate]) -> list[tuple[str, str]]:
        if self._trained:
            asked = query(situation)
            return [(asked, passage(situation, each)) for each in shown]
        # One that was made for web search does best with the goal alone as its query.
        return [
            (situation.goal, f"{situation.describe(each.action)}. {each.prediction or ''}") for each in shown
        ]


def query(situation: Situation) -> str:
    """A trained encoder also reads where the agent is, and what it has just done."""
    done = "; ".join(_gesture(turn.description) for turn in situation.history[-_REMEMBERED_STEPS:])
    address = clip(relative(situation.page.url, situation.page), _PART_TOKENS)
    return f"{clip(situation.goal, _GOAL_TOKENS)} Done: {done or 'nothing'}. On: {address}"


def passage(situation: Situation, candidate: Candidate) -> str:
    """With what tells the element from its like, and without its id, which means nothing on another page."""
    action = candidate.action
    found = (
        _evidence(situation, action)
        if isinstance(action, Answer)
        else _place(situation.page, action.element or "")
    )
    place = clip(found, _PART_TOKENS + _PART_TOKENS * isinstance(action, Answer))
    prediction = clip(candidate.prediction or "", _PREDICTION_TOKENS)
    gesture = " ".join(
        [_gesture(situation.describe(action)), *_condition(situation.page, action.element or "")]
    )
    return f"{gesture}{place and ' in '}{place}. {prediction}".rstrip()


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
    """The answer among the page's texts around it: of several places, the one most like the goal."""
    texts = [text for node in situation.page.root.walk() if (text := node.value or node.name)]
    whole = re.compile(rf"(?<!\w){re.escape(answer.text.strip())}(?!\w)", re.IGNORECASE)
    hits = (at for at, text in enumerate(texts) if answer.text.strip() and whole.search(text))
    places = [
        " ".join(
            clip(text, _PART_TOKENS // 2 * (1 + (text is texts[at])))
            for text in texts[max(at - 2, 0) : at + 2]
        )
        for at in islice(hits, _MOST_PLACES)
    ]
    return places[(most_relevant(places, situation.goal) or [0])[0]] if places else ""


def _gesture(description: str) -> str:
    """`fill('7', 'Lima') on textbox 'City'` becomes `fill Lima textbox City`."""
    call, on, element = description.rpartition(") on ")
    parts = (_ID.sub(" ", call, count=1), element) if on else (description,)
    return " ".join(clip(" ".join(_PUNCTUATION.sub(" ", part).split()), 2 * _PART_TOKENS) for part in parts)

"""A judge with no model: it weighs the prediction's words that are true of one page and not of the other."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from agent.identity import relative, steady
from agent.page import Page
from agent.page.relevance import STOP_WORDS

MOST_WORDS = 48
"""The rest of a prediction is not read, so that listing everything cannot pay."""

_ADDRESS_WEIGHT, _HEADING_WEIGHT = 8, 2
_IDLE = ("focused", "editable")
_WORD = re.compile(r"[^\W_]+")
_ADDRESS = re.compile(r"""(?<![\w/<])(?:https?://[^/\s]+)?(/[^\s'"]*?)(?=[.,;]?(?:[\s'"]|$))""")
_SENTENCE_END = re.compile(r"\n|(?<=\S)\. ")
_GONE_AFTER = re.compile(r"\b(?:hides|gone:|no longer)(?= )", re.IGNORECASE)
_GONE_BEFORE = re.compile(r"\b(?:disappears?|(?:is|are) (?:gone|hidden|removed))\b", re.IGNORECASE)
_SAME = re.compile(r"\b(?:nothing (?:\w+ )?chang|no changes?\b|unchanged\b|stays the same)", re.IGNORECASE)
# How a prediction or a page's text is worded, and not what it says.
_WORDING = STOP_WORDS | {
    *("opens", "shows", "now", "title", "value", "url", "nothing", "changes", "click", "fill"),
    *("link", "button", "textbox", "searchbox", "combobox", "checkbox", "radio", "clickable"),
}

_Term = str | tuple[str, str]


@dataclass(frozen=True)
class _Facts:
    address: str
    heading: frozenset[_Term]
    """From the address and the title."""
    body: frozenset[_Term]


_facts: WeakKeyDictionary[Page, _Facts] = WeakKeyDictionary()


class WordMatcher:
    async def first_fits(self, prediction: str, first: Page, second: Page) -> float:
        one, other = _facts_of(first), _facts_of(second)
        last = next(islice(_WORD.finditer(prediction), MOST_WORDS, None), None)
        prediction = prediction[: last.start()] if last else prediction
        lead = 0
        for term, sign in dict(_claims(prediction)).items():
            lead += sign * _HEADING_WEIGHT * ((term in one.heading) - (term in other.heading))
            lead += sign * ((term in one.body) - (term in other.body))
        if address := _ADDRESS.search(prediction):
            named = address[1].rstrip("/") or "/"
            lead += _ADDRESS_WEIGHT * ((named == one.address) - (named == other.address))
        if not lead and _SAME.search(prediction):
            lead = len(other.body) - len(one.body)  # Far more actions add to a page than take from it.
        return 0.5 if not lead else float(lead > 0)


def _claims(prediction: str) -> Iterator[tuple[_Term, int]]:
    """Each word and pair of words, with 1 if it is said to be there and -1 if it is said to be gone."""
    for sentence in _SENTENCE_END.split(prediction):
        there, gone = [*_GONE_AFTER.split(sentence, maxsplit=1), ""][:2]
        if _GONE_BEFORE.search(sentence):
            there, gone = "", _GONE_BEFORE.sub("", sentence)
        signed = [(word, sign) for text, sign in ((there, 1), (gone, -1)) for word in _words(text)]
        yield from signed
        yield from (((one, other), sign) for (one, _), (other, sign) in pairwise(signed))


def _facts_of(page: Page) -> _Facts:
    if page not in _facts:
        address = relative(page.url, page)
        texts = (
            " ".join(
                [steady(node.name), node.value or "", *(state for state in node.states if state not in _IDLE)]
            )
            for node in page.root.walk()
        )
        _facts[page] = _Facts(address, _terms([unquote(address), page.title]), _terms(texts))
    return _facts[page]


def _terms(texts: Iterable[str]) -> frozenset[_Term]:
    terms: set[_Term] = set()
    for words in map(_words, texts):
        terms.update(words, pairwise(words))
    return frozenset(terms)


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.casefold()) if word not in _WORDING]

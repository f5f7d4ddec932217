"""What a policy may type or answer if it may only copy, since a tiny model misspells what it writes."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from agent.page.relevance import UNSPACED
from agent.page.wording import quote, shown_ids
from agent.situation import Situation

_PIECE = re.compile(rf"\s*(?:[^\W{UNSPACED}]+|\S)")
_LONGEST = 32
"""Words and marks in one copy."""
_MOST_STARTS = 1000
_SAMPLE = 40
"""A long text may be shown in part, and so is sought by stretches of this many characters."""


def texts_shown(situation: Situation, budget: int) -> Iterator[str]:
    shown = situation.page_text(budget)
    ids = shown_ids(shown)
    nodes = (node for node in situation.page.root.walk() if node.id is None or node.id in ids)
    for text in (situation.page.title, *(each for node in nodes for each in (node.name, node.value or ""))):
        tidy = " ".join(text.split())
        samples = (each[at : at + _SAMPLE] for each in (tidy, quote(text)) for at in _starts(each))
        if tidy and any(sample in shown for sample in samples):
            yield tidy


def _starts(text: str) -> range:
    return range(0, max(len(text) - _SAMPLE, 0) + 1, _SAMPLE)


def stretches(texts: Iterable[str]) -> list[tuple[str, ...]]:
    """From each word on, the pieces that follow. Any beginning of one is a copy that splits no word."""
    tails = (each for text in dict.fromkeys(texts) for each in _tails(text))
    return list(dict.fromkeys(islice(tails, _MOST_STARTS)))


def _tails(text: str) -> Iterator[tuple[str, ...]]:
    pieces = _PIECE.findall(" ".join(text.split()))
    for at, piece in enumerate(pieces):
        if piece[-1].isalnum() or piece[0] == " " or not at:
            yield piece.lstrip(), *pieces[at + 1 : at + _LONGEST]

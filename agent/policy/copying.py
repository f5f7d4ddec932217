"""What a policy may type or answer if it may only copy, since a tiny model misspells what it writes."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from agent.page.wording import phrases, without_ids

_PIECE = re.compile(r"\s*(?:\w+|\S)")
_OWN_LINE = re.compile(r"… (?:\d+ lines?$|Part \d)|URL: ")
_LONGEST = 32
"""Words and marks in one copy."""
_MOST_STARTS = 800


def texts_shown(page_text: str) -> Iterator[str]:
    for line in page_text.splitlines():
        if not _OWN_LINE.match(line):
            yield from phrases(without_ids(line.strip().removeprefix("Title: ")))


def stretches(texts: Iterable[str]) -> list[tuple[str, ...]]:
    """From each word on, the pieces that follow. Any beginning of one is a copy that splits no word."""
    return list(islice(dict.fromkeys(each for text in texts for each in _tails(text)), _MOST_STARTS))


def _tails(text: str) -> Iterator[tuple[str, ...]]:
    pieces = _PIECE.findall(" ".join(text.split()))
    for at, piece in enumerate(pieces):
        if piece[-1].isalnum() or piece[0] == " " or not at:
            yield piece.lstrip(), *pieces[at + 1 : at + _LONGEST]

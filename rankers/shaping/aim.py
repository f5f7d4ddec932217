"""What an episode is after, and which parts of that a step comes upon."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from agent.actions import Fill
from agent.page.relevance import quoted_in, stems
from rankers.shaping.hints import Hints
from rankers.shaping.moves import Move

_NAME = re.compile(r"(?<![.?!] )(?<!^)(?:#\d|\b[A-Z\d]|(?<=[@/-])\w)[\w.]*")
"""A word that picks one thing out: a name, a number, or part of a path."""
_stems_of = lru_cache(maxsize=64)(stems)
_NAME_WEIGHT = 3
_FOR_WORDS = 0.6
"""Of the ceiling for text. The rest is for having used every word, or for a task's patterns."""


class Discovery(NamedTuple):
    component: str
    what: str
    share: float
    """Of the component's ceiling."""


class Aim:
    """The goal's words, each with its share of the whole, and the task's hints.

    A plain word that no page showed, such as "click", tells how and not what, and is left out.
    """

    def __init__(self, goal: str, moves: Sequence[Move], hints: Hints) -> None:
        self._hints, self._asks = hints, "?" in goal
        self._targets = hints.selectors or [f"'{phrase}'" for phrase in quoted_in(goal)]
        met = stems(_address(moves[0].url))
        words = {stem: None for stem in stems(goal) if stem not in met}
        names = (name for name in _NAME.findall(goal) if f"button '{name.rstrip('.')}'" not in moves[0].page)
        self._names = stems(" ".join([*quoted_in(goal), *names])).keys() & words.keys()
        self._phrases = [stems(phrase).keys() for phrase in quoted_in(goal)]
        unseen = words.keys() - self._names
        for move in moves:
            shown = move.page.lower() if unseen else ""
            unseen = {stem for stem in unseen if stem not in shown}
        weights = {stem: _NAME_WEIGHT if stem in self._names else 1 for stem in words if stem not in unseen}
        self._shares = {stem: weight / sum(weights.values()) for stem, weight in weights.items()}

    def at(self, url: str, text: str) -> Iterator[Discovery]:
        """What comes of being on a page."""
        hints, address = self._hints, _address(url)
        yield from self._words("text", address, _FOR_WORDS)
        if not hints.success_urls:
            yield from self._words("url", address)
        elif any(each.search(url) for each in hints.success_urls):
            yield Discovery("url", "success", 1)
        for target in self._targets:
            if text.count(target) > text.count(f"value={target}"):
                yield Discovery("target", target, 1 / len(self._targets))
        for pattern in hints.patterns:
            if pattern.search(text):
                yield Discovery("text", f"/{pattern.pattern}/", (1 - _FOR_WORDS) / len(hints.patterns))

    def by(self, move: Move) -> Iterator[Discovery]:
        if move.answer is not None:
            if self._asks and move.answer_is_shown:
                yield Discovery("target", "the answer", 1)
            return
        used = f"{move.element} {move.typed} {move.values} {move.change.title or ''}"
        yield from self._words("text", used, _FOR_WORDS)
        yield from self.at(move.change.url or move.url, move.after)
        if move.typed and not move.input_refused:
            yield from self._words("form", move.typed)
        if move.written and not self._asks and any(self._words("", " ".join([move.element, *move.written]))):
            yield Discovery("network", "written", 0.75)
            if move.claims_success:
                yield Discovery("network", "confirmed", 0.25)

    def completion(self, found: Collection[tuple[str, str]]) -> Iterator[Discovery]:
        if self._hints.patterns:
            return
        for what, wanted in (("every word", self._shares), ("every name", self._names)):
            if wanted and all(("text", stem) in found for stem in wanted):
                yield Discovery("text", what, (1 - _FOR_WORDS) / 2)

    def is_stray(self, move: Move) -> bool:
        """Whether it types anything but a phrase that the goal quotes, or the goal's other names."""
        typed = _stems_of(move.typed).keys()
        if not isinstance(move.action, Fill) or not typed or any(typed == each for each in self._phrases):
            return False
        return not typed <= self._names.difference(*self._phrases)

    def _words(self, component: str, text: str, worth: float = 1) -> Iterator[Discovery]:
        found = _stems_of(text)
        return (
            Discovery(component, stem, worth * own) for stem, own in self._shares.items() if stem in found
        )


@lru_cache(maxsize=64)
def _address(url: str) -> str:
    """`/issues/4` has the goal's `#4` in it."""
    # Not urlsplit, which refuses a host that redaction has put in brackets.
    path, _, query = url.partition("#")[0].partition("://")[2].partition("/")[2].partition("?")
    return unquote(f"{path} {path.replace('/', ' #')} {query}")

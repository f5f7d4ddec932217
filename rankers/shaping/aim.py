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
_FOR_WORDS, _FOR_EVERY_WORD, _FOR_EVERY_NAME = 0.3, 0.15, 0.55
"""Of the ceiling for text. A task's patterns take the place of the last two."""


class Discovery(NamedTuple):
    component: str
    what: str
    share: float
    """Of the component's ceiling."""


class Aim:
    """The goal's words, and the task's hints.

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
        self._goal = stems(goal).keys()
        self._dictates = any(f"button '{phrase}'" not in moves[0].page for phrase in quoted_in(goal))
        unseen = words.keys() - self._names
        for move in moves:
            shown = move.page.lower() if unseen else ""
            unseen = {stem for stem in unseen if stem not in shown}
        # A quoted "in" or "s" has no telling word, and is known as an element's whole name.
        self._bare = [f"'{phrase}'" for phrase in quoted_in(goal) if not stems(phrase)]
        self._names.update(self._bare)
        self._wanted = dict.fromkeys([*(stem for stem in words if stem not in unseen), *self._bare])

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
        used = " ".join(
            [move.element, move.context, move.typed, self._source(move), move.values, move.arrives_at]
        )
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
        for what, wanted, share in (
            ("every word", self._wanted, _FOR_EVERY_WORD),
            ("every name", self._names, _FOR_EVERY_NAME),
        ):
            if wanted and all(("text", stem) in found for stem in wanted):
                yield Discovery("text", what, share)

    def is_stray(self, move: Move) -> bool:
        """Whether it types anything but a phrase that the goal quotes, the goal's other names, or a copy."""
        typed = _stems_of(move.typed).keys()
        if not isinstance(move.action, Fill) or not typed or any(typed == each for each in self._phrases):
            return False
        return not (typed <= self._names.difference(*self._phrases) or self._source(move))

    def _source(self, move: Move) -> str:
        """The line that it copies from, where the goal leaves it to the page to say what to type."""
        return "" if self._dictates or _stems_of(move.typed).keys() & self._goal else move.copied_from

    def _words(self, component: str, text: str, worth: float = 1) -> Iterator[Discovery]:
        found = {*_stems_of(text), *(name for name in self._bare if name in text)}
        return (
            Discovery(component, word, worth / len(self._wanted)) for word in self._wanted if word in found
        )


@lru_cache(maxsize=64)
def _address(url: str) -> str:
    """`/issues/4` has the goal's `#4` in it."""
    # Not urlsplit, which refuses a host that redaction has put in brackets.
    path, _, query = url.partition("#")[0].partition("://")[2].partition("/")[2].partition("?")
    return unquote(f"{path} {path.replace('/', ' #')} {query}")

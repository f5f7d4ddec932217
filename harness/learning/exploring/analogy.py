"""Carrying one task's solution over to a like task, by what differs between their goals. Knows no task."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from rapidfuzz import fuzz

from agent.actions import Action, Fill, SelectOption
from agent.page import Node, Page
from agent.page.relevance import quoted_in, whole_word

_PIECE = re.compile(r'"[^"]*"|\w+|\S')
_NEAR = 8
"""An element so many nodes from one that the goal names may have been chosen for that."""


@dataclass(frozen=True)
class Precedent:
    goal: str
    way: Sequence[tuple[Page, Action]]


@dataclass
class Family:
    """What is known of the tasks of one template."""

    goals: set[str] = field(default_factory=set)
    precedents: list[Precedent] = field(default_factory=list)

    def particulars(self, goal: str) -> list[str]:
        """What sets this goal apart from the most alike, which is what it wants typed or found."""
        others = sorted(self.goals - {goal}, key=lambda other: (-fuzz.ratio(other, goal), other))[:3]
        return list(dict.fromkeys(new for other in others for new in swaps(other, goal).values()))

    def nearest(self, goal: str, count: int) -> list[Precedent]:
        return sorted(self.precedents, key=lambda each: -fuzz.ratio(each.goal, goal))[:count]


def swaps(old: str, new: str) -> dict[str, str]:
    """Each phrase of one goal that the other has replaced. A quotation is replaced whole, or not at all."""
    before, after = list(_PIECE.finditer(old)), list(_PIECE.finditer(new))
    matcher = SequenceMatcher(None, [each[0] for each in before], [each[0] for each in after], autojunk=False)
    found: dict[str, str] = {}
    for change, i, j, k, m in matcher.get_opcodes():
        if change == "replace":
            was, now = (
                old[before[i].start() : before[j - 1].end()],
                new[after[k].start() : after[m - 1].end()],
            )
            found |= (
                dict(zip(quoted_in(was), quoted_in(now), strict=False)) if '"' in was + now else {was: now}
            )
    return found


@dataclass(frozen=True)
class Analogy:
    swaps: Mapping[str, str]

    def of(self, action: Action, source: Page, target: Page) -> Action | None:
        """What is to `target` as `action` was to `source`."""
        node = source.elements.get(action.element or "")
        twin = node and self._counterpart(node, source, target)
        if twin is None or twin.id is None:
            return None
        if isinstance(action, Fill):
            action = replace(action, value=self._typed(action.value, source, target))
        elif isinstance(action, SelectOption):
            action = replace(action, options=tuple(map(self._swapped, action.options)))
        return action.on(twin.id)

    def _typed(self, value: str, source: Page, target: Page) -> str:
        """From the goal if it came from there, and otherwise from the like place on the page."""
        copied = next((node for node in source.root.walk() if _text(node) == value), None)
        if (swapped := self._swapped(value)) != value or copied is None:
            return swapped
        twin = self._counterpart(copied, source, target)
        return _text(twin) if twin else value

    def _counterpart(self, node: Node, source: Page, target: Page) -> Node | None:
        """By its place beside what the goal names, then by its name, then by its place among its like."""
        sources, targets = list(source.root.walk()), list(target.root.walk())
        here = next(at for at, each in enumerate(sources) if each is node)
        beside = set(self._beside(here, sources, targets))
        rank = sum(_alike(each, node) for each in sources[:here])
        like = [(at, each) for at, each in enumerate(targets) if _alike(each, node)]
        name = self._swapped(node.name)
        fits = [
            ((each.name == name) + (at in beside), each.name == name, -abs(place - rank))
            for place, (at, each) in enumerate(like)
        ]
        return like[fits.index(max(fits))][1] if like else None

    def _beside(self, here: int, sources: Sequence[Node], targets: Sequence[Node]) -> Iterator[int]:
        for old, new in self.swaps.items():
            if gaps := [here - at for at in _mentions(old, sources) if 0 <= here - at <= _NEAR]:
                yield from (at + min(gaps) for at in _mentions(new, targets))

    def _swapped(self, text: str) -> str:
        if not self.swaps:
            return text
        pattern = "|".join(whole_word(old).pattern for old in sorted(self.swaps, key=len, reverse=True))
        return re.sub(pattern, lambda found: self.swaps[found[0]], text)


def _alike(one: Node, other: Node) -> bool:
    return one.role == other.role and (one.id is None) == (other.id is None)


def _text(node: Node) -> str:
    return node.value or node.name


def _mentions(phrase: str, nodes: Sequence[Node]) -> list[int]:
    pattern = whole_word(phrase)
    return [at for at, node in enumerate(nodes) if pattern.search(node.name)]

"""Which action to try next. Goes by the page, the goal's words and what was tried, and knows no task."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from agent.actions import Action, Click, Fill, Hover, Press, SelectOption
from agent.identity import identities, origin_of, state_id, template_of
from agent.page import Page
from agent.page.relevance import quoted_in, whole_word
from agent.policy.grammar import uses

_WORD = re.compile(r"\w+")
_VALUE = re.compile(r"\d+(?:[-/:.]\d+)*(?: [AP]M)?|(?<=[a-z:,] )[A-Z]\w+")
_IDLE_SHARE = 0.05
"""Hovering, and clicking in a field, seldom change anything."""
_GOAL_PULL = 20
_COPYING_SHARE = 0.15
"""How often what is typed comes from the page, while the goal still has values of its own."""


class Chooser:
    def __init__(self) -> None:
        self._tried: defaultdict[str, set[Hashable]] = defaultdict(set)
        self._kinds: Counter[Hashable] = Counter()

    def tried_on(self, page: Page) -> int:
        return len(self._tried[state_id(page)])

    def note(self, page: Page, action: Action) -> None:
        if action.element:
            self._tried[state_id(page)].add(_gesture(page, action))
            self._kinds[_kind(page, action)] += 1

    def aside(self, page: Page, goal: str, dice: random.Random) -> Action | None:
        """One not yet tried in this state. The less its kind has been tried anywhere, the likelier."""
        tried = self._tried[state_id(page)]
        actions = _actions(page, _values(page, goal), dice)
        options = [action for action in actions if _gesture(page, action) not in tried]
        weights = [_promise(page, each) / (1 + self._kinds[_kind(page, each)]) ** 0.5 for each in options]
        return dice.choices(options, weights)[0] if options else None


@dataclass
class Quest:
    """Chooses what may bring one goal nearer: an element that it names, or an empty field."""

    goal: str
    particulars: Sequence[str]
    _dead_ends: defaultdict[str, set[Hashable]] = field(default_factory=lambda: defaultdict(set))

    def note_dead_end(self, page: Page, action: Action) -> None:
        """It ended the episode, or could not be done."""
        if action.element:
            self._dead_ends[state_id(page)].add(_gesture(page, action))

    def onward(self, page: Page, done: Sequence[Action], dice: random.Random) -> Action | None:
        typed = {action.value for action in done if isinstance(action, Fill)}
        given = quoted_in(self.goal) or self.particulars or _VALUE.findall(self.goal)
        unused = [value for value in given if value not in typed]
        texts = [text for node in page.root.walk() if (text := node.value if node.id else node.name)]
        copies = not unused or dice.random() < _COPYING_SHARE
        values = [*texts, *given] if copies else unused
        dead = self._dead_ends[state_id(page)]
        options = [
            each for each in _actions(page, values or ["test"], dice) if _gesture(page, each) not in dead
        ]
        weights = [self._weight(page, each, each in done, bool(unused)) for each in options]
        return dice.choices(options, weights)[0] if options else None

    def _weight(self, page: Page, action: Action, again: bool, more_to_type: bool) -> float:
        node = page.elements[action.element or ""]
        label = action.options[0] if isinstance(action, SelectOption) else node.name
        if "checked" in node.states or (node.value and isinstance(action, Fill)) or node.value == label:
            return _IDLE_SHARE
        if isinstance(action, Fill):
            return _GOAL_PULL * (1 + 3 * more_to_type)
        if isinstance(action, Press) or "editable" in node.states:
            return _promise(page, action) / 4
        words = set(_WORD.findall(label.casefold()))
        named = len(words & set(_WORD.findall(self.goal.casefold()))) / len(words) if words else 0
        singled_out = any(whole_word(each).search(label) for each in self.particulars)
        return (
            _promise(page, action) * (1 + _GOAL_PULL * max(named**2, singled_out)) / (1 + _GOAL_PULL * again)
        )


def _values(page: Page, goal: str) -> list[str]:
    return quoted_in(goal) or _VALUE.findall(goal) or _WORD.findall(page.title) or ["test"]


def _actions(page: Page, values: Sequence[str], dice: random.Random) -> Iterator[Action]:
    for bid, node in page.elements.items():
        leaves = node.url and origin_of(node.url) not in ("", origin_of(page.url))
        if not leaves and "disabled" not in node.states:
            for _, action in uses(bid, node):
                yield replace(action, value=dice.choice(values)) if isinstance(action, Fill) else action


def _promise(page: Page, action: Action) -> float:
    node = page.elements[action.element or ""]
    if isinstance(action, SelectOption):
        return min(1, 3 / len(node.children))  # A list of 200 countries is still one element.
    idle = isinstance(action, Hover) or (isinstance(action, Click) and "editable" in node.states)
    return _IDLE_SHARE if idle else 1


def _gesture(page: Page, action: Action) -> Hashable:
    options = action.options if isinstance(action, SelectOption) else ()
    return action.name, identities(page)[action.element or ""], options


def _kind(page: Page, action: Action) -> Hashable:
    template = template_of(page, action.element or "")
    return action.name, template.role, template.link or (template.page, template.name)

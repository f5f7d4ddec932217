"""Which action to try next. Goes by the page, the goal's words and what was tried, and knows no task."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from agent.actions import Action, Click, Fill, Hover, SelectOption
from agent.identity import identities, origin_of, state_id, template_of
from agent.page import Page
from agent.page.relevance import quoted_in
from agent.policy.grammar import uses

_WORD = re.compile(r"\w+")
_VALUE = re.compile(r"\d+(?:[-/:.]\d+)*(?: [AP]M)?|(?<=[a-z:,] )[A-Z]\w+")
_IDLE_SHARE = 0.05
"""Hovering, and clicking in a field, seldom change anything."""
_GOAL_PULL = 20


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
        options = [action for action in _actions(page, goal, dice) if _gesture(page, action) not in tried]
        weights = [_promise(page, each) / (1 + self._kinds[_kind(page, each)]) ** 0.5 for each in options]
        return dice.choices(options, weights)[0] if options else None

    def onward(self, page: Page, goal: str, done: Sequence[Action], dice: random.Random) -> Action | None:
        """One that may bring the goal nearer: on an element that the goal names, or in an empty field."""
        typed = {action.value for action in done if isinstance(action, Fill)}
        options = list(_actions(page, goal, dice, typed))
        wanted = set(_WORD.findall(goal.casefold()))

        def weight(action: Action) -> float:
            node = page.elements[action.element or ""]
            label = action.options[0] if isinstance(action, SelectOption) else node.name
            words = set(_WORD.findall(label.casefold()))
            if "checked" in node.states or (node.value and isinstance(action, Fill)) or node.value == label:
                return _IDLE_SHARE
            named = len(words & wanted) / len(words) if words else 0
            return _promise(page, action) * (1 + _GOAL_PULL * max(named**2, isinstance(action, Fill)))

        return dice.choices(options, list(map(weight, options)))[0] if options else None


def _actions(page: Page, goal: str, dice: random.Random, typed: set[str] | None = None) -> Iterator[Action]:
    values = quoted_in(goal) or _VALUE.findall(goal) or _WORD.findall(page.title) or ["test"]
    values = [value for value in values if value not in (typed or ())] or values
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

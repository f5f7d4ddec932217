"""Telling that a proposed negative is as good as the positive, from the pages and from branching data."""

from collections.abc import Callable, Hashable, Iterable, Sequence

import networkx as nx

from agent.actions import Action, Click, Fill, SelectOption
from agent.experience import Move
from agent.identity import identities, state_id, steady_url
from agent.page import Page

Branches = Callable[[str], Iterable[tuple[Page, Action, str]]]
"""For a state's id: its page, each action really taken there, and the id of the state that it led to."""


class Outcomes:
    def __init__(self, states: "nx.DiGraph[str]", branches: Branches) -> None:
        """`states` has an edge wherever one action was seen to lead from one state to another."""
        self._states, self._branches = states, branches

    def as_good(self, action: Action, rest: Sequence[Move]) -> str | None:
        """The reason, if it is. `rest` is the demonstration from this step on."""
        page, here = rest[0].page, state_id(rest[0].page)
        # Where nothing seems to change, only the environment knows which action was right.
        ahead = {state_id(move.after): steps for steps, move in enumerate(rest) if move.after}
        ahead.pop(here, None)
        for source, taken, after in self._branches(here):
            if _gesture(taken, source) == _gesture(action, page) and after != here:
                if ahead.get(after) == 0:
                    return "leads to the same state"
                reach = nx.single_source_shortest_path_length(self._states, after, len(rest))
                if any(reach[state] <= steps for state, steps in ahead.items() if state in reach):
                    return "reaches the goal as quickly"
        return _plainly_as_good(action, rest)


def _plainly_as_good(action: Action, rest: Sequence[Move]) -> str | None:
    page, node = rest[0].page, rest[0].page.elements.get(action.element or "")
    if node and node.url and isinstance(action, Click):
        to_come = {steady_url(move.after.url) for move in rest if move.after} - {steady_url(page.url)}
        if steady_url(node.url) in to_come:
            return "links to a page on the way"
    for move in rest:
        if not _is_an_entry(move):
            break
        if _gesture(move.action, move.page) == _gesture(action, page):
            return "fills in the same form in another order"
    return None


def _is_an_entry(move: Move) -> bool:
    node = move.page.elements.get(move.action.element or "")
    return isinstance(move.action, Fill | SelectOption) or bool(node and node.role in ("checkbox", "radio"))


def _gesture(action: Action, page: Page) -> Hashable:
    return (action.on(""), identities(page).get(action.element)) if action.element else action

"""Telling that a proposed negative is as good as the positive, from the pages and from branching data."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import takewhile

import networkx as nx

from agent.actions import Action, Click, Infeasible, Stop
from agent.experience import Move
from agent.identity import identities, state_id, steady_url
from agent.page import Page
from rankers.preferences.stops import looked_up, shows

Branches = Callable[[str], Iterable[tuple[Action, str]]]
"""For a state's id: each action really taken there, and the id of the state that it led to."""


class Outcomes:
    def __init__(self, states: nx.DiGraph[str], branches: Branches, page: Callable[[str], Page]) -> None:
        """`states` has an edge wherever one action was seen to lead from one state to another."""
        self._states, self._branches, self._page = states, branches, page

    def as_good(self, action: Action, rest: Sequence[Move]) -> str | None:
        """The reason, if it is. `rest` is the demonstration from this step on."""
        if isinstance(action, Stop):
            return _a_right_stop(action, rest)
        page, here = rest[0].page, state_id(rest[0].page)
        # Where nothing seems to change, only the environment knows which action was right.
        ahead = {state_id(move.after): steps for steps, move in enumerate(rest) if move.after}
        ahead.pop(here, None)
        for taken, after in self._branches(here):
            if after != here and _gesture(taken, self._page(here)) == _gesture(action, page):
                if ahead.get(after) == 0:
                    return "leads to the same state"
                reach = nx.single_source_shortest_path_length(self._states, after, len(rest))
                if any(reach[state] <= steps for state, steps in ahead.items() if state in reach):
                    return "reaches the goal as quickly"
                if rest[1:] and _offers(self._page(after), rest[1]) and not _offers(page, rest[1]):
                    return "reaches the goal as quickly"
        return _plainly_as_good(action, rest)


NO_BRANCHES = Outcomes(nx.DiGraph(), lambda _: (), dict[str, Page]().__getitem__)


def _a_right_stop(stop: Stop, rest: Sequence[Move]) -> str | None:
    if type(stop) is not type(rest[-1].action):
        return None
    if answer := looked_up(rest[-1]):
        right = stop.text.strip().casefold() == answer.casefold() and shows(rest[0].page, answer)
    else:
        right = isinstance(stop, Infeasible) or len(rest) == 1
    return "is a right stop in other words" if right else None


def _plainly_as_good(action: Action, rest: Sequence[Move]) -> str | None:
    page, node = rest[0].page, rest[0].page.elements.get(action.element or "")
    if node and node.url and isinstance(action, Click):
        to_come = {steady_url(move.after.url) for move in rest if move.after} - {steady_url(page.url)}
        if steady_url(node.url) in to_come:
            return "links to a page on the way"
    # The last step is what sends the form.
    for move in takewhile(_is_an_entry, rest[:-1]):
        if _gesture(move.action, move.page) == _gesture(action, page):
            return "fills in the same form in another order"
    return None


def _offers(page: Page, move: Move) -> bool:
    """Whether the page has the link that the move takes."""
    link = move.page.elements.get(move.action.element or "")
    addresses = {steady_url(each.url) for each in page.elements.values() if each.url}
    return bool(link and link.url and steady_url(link.url) in addresses)


def _is_an_entry(move: Move) -> bool:
    """Typing, ticking, and opening or using a menu."""
    node = move.page.elements.get(move.action.element or "")
    return bool(node and node.role != "button" and move.after and move.after.url == move.page.url)


def _gesture(action: Action, page: Page) -> Hashable:
    return (action.on(""), identities(page).get(action.element)) if action.element else action

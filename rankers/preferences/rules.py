"""SurfPRM's six rules, and one more. Each gives elements of the live page, the most confusing first."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import networkx as nx
from rapidfuzz import fuzz

from agent.experience import Move, Trajectory
from agent.identity import identities, steady_url
from agent.page.relevance import most_relevant
from rankers.preferences.graph import ElementGraph, node_of, tree_distances

HORIZON = 5
"""How many steps with an element the temporal rules look back and ahead."""
NEAR_HOPS = 4
_SIMILAR = 60


@dataclass(frozen=True)
class Step:
    """One step of a demonstration."""

    graph: ElementGraph
    demonstration: Trajectory
    number: int

    @property
    def move(self) -> Move:
        return self.demonstration.moves[self.number]

    @property
    def earlier(self) -> Sequence[Move]:
        """The latest first."""
        return [move for move in self.demonstration.moves[: self.number] if move.action.element][::-1]

    @property
    def later(self) -> Sequence[Move]:
        return [move for move in self.demonstration.moves[self.number + 1 :] if move.action.element]

    @cached_property
    def others(self) -> Mapping[Hashable, str]:
        """Each other usable element's id, by its identity, which on one page is always unique."""
        page = self.move.page
        return {
            identity: bid
            for bid, identity in identities(page).items()
            if bid != self.move.action.element and "disabled" not in page.elements[bid].states
        }


def structurally_near(step: Step) -> Iterable[str]:
    page, bid = step.move.page, step.move.action.element
    if bid is None:
        return ()
    distances, places = tree_distances(page, bid), {each: at for at, each in enumerate(page.elements)}
    return sorted(
        step.others.values(), key=lambda other: (distances[other], abs(places[other] - places[bid]))
    )


def textually_near(step: Step) -> Iterable[str]:
    """A look-alike within a few hops may be another way to the same place."""
    page, bid = step.move.page, step.move.action.element
    if bid is None:
        return ()
    near, name = step.graph.within(node_of(step.move), NEAR_HOPS), page.elements[bid].name
    likeness = {
        other: fuzz.token_set_ratio(name, page.elements[other].name, processor=str.casefold)
        for identity, other in step.others.items()
        if identity not in near
    }
    return sorted(
        (other for other in likeness if likeness[other] >= _SIMILAR), key=lambda other: -likeness[other]
    )


def repeat_past(step: Step) -> Iterable[str]:
    return _still_here(step, step.earlier)


def act_too_early(step: Step) -> Iterable[str]:
    return _still_here(step, step.later)


def away_from_goal(step: Step) -> Iterable[str]:
    """Further than the positive from the last step. What other tasks used on this page comes first."""
    hops = step.graph.hops_to(node_of(step.demonstration.moves[-1]))
    own = hops.get(node_of(step.move))
    if own is None:
        return ()
    further = [each for each in step.others if hops.get(each, own + 1) > own]
    demonstrated = step.graph.actions
    further = [each for each in further if each in hops or each in demonstrated]
    further.sort(
        key=lambda each: (-demonstrated[each].total() if each in demonstrated else 0, -hops.get(each, 0))
    )
    return [step.others[each] for each in further]


def create_cycle(step: Step) -> Iterable[str]:
    """What leads back to a recent step, the latest first, whether or not it was ever used itself."""
    backwards, page = step.graph.temporal.reverse(copy=False), step.move.page
    found: list[str] = []
    for move in step.earlier[:HORIZON]:
        before = nx.single_source_shortest_path_length(backwards, node_of(move), NEAR_HOPS)
        found += [step.others[node] for node, hops in before.items() if hops and node in step.others]
        address = steady_url(move.page.url)
        found += [bid for bid in step.others.values() if steady_url(page.elements[bid].url or "") == address]
    return dict.fromkeys(found)


def echoes_goal(step: Step) -> Iterable[str]:
    """Ours. A policy is drawn to whatever repeats the goal's words."""
    bids = list(step.others.values())
    names = [step.move.page.elements[bid].name for bid in bids]
    return [bids[index] for index in most_relevant(names, step.demonstration.goal)]


def _still_here(step: Step, moves: Sequence[Move]) -> Iterator[str]:
    """An identity includes the page's address, so these are on the same one."""
    return (step.others[node] for node in map(node_of, moves[:HORIZON]) if node in step.others)


RULES: Mapping[str, Callable[[Step], Iterable[str]]] = {
    rule.__name__: rule
    for rule in (
        repeat_past,
        act_too_early,
        create_cycle,
        textually_near,
        away_from_goal,
        structurally_near,
        echoes_goal,
    )
}
"""The choosiest first, since an element goes to the first rule that proposes it."""
AXES = {
    **dict.fromkeys(["structurally_near", "textually_near"], "spatial"),
    **dict.fromkeys(["repeat_past", "act_too_early"], "temporal"),
    **dict.fromkeys(["away_from_goal", "create_cycle"], "spatiotemporal"),
}

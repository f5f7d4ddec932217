"""The Interaction Element Graph of one site: what is inside what, and what was done after what."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from agent.actions import Action
from agent.experience import Move, Trajectory
from agent.identity import identities, state_id, steady, steady_url
from agent.page import Node, Page


class Virtual(NamedTuple):
    """Stands for an action without an element, on the page where it left the agent."""

    action: str
    url: str


def node_of(move: Move) -> Hashable:
    if move.action.element:
        return identities(move.page)[move.action.element]
    return Virtual(move.action.name, steady_url((move.after or move.page).url))


class ElementGraph:
    def __init__(self, demonstrations: Iterable[Trajectory]) -> None:
        self.temporal: nx.DiGraph[Hashable] = nx.DiGraph()
        self.containment: nx.Graph[Hashable] = nx.Graph()
        self.actions: defaultdict[Hashable, Counter[Action]] = defaultdict(Counter)
        """Those demonstrated on each element, without its id."""
        added = set()
        for demonstration in demonstrations:
            for move in demonstration.moves:
                if state_id(move.page) not in added:
                    added.add(state_id(move.page))
                    self._add_page(move.page)
                if move.action.element:
                    self.actions[node_of(move)][move.action.on("")] += 1
            nx.add_path(self.temporal, map(node_of, demonstration.moves))
        # Containment can be followed both ways, and time only forwards.
        self._combined = nx.compose(self.containment.to_directed(), self.temporal)
        self._either_way = self._combined.to_undirected(as_view=True)
        self.hops_to = lru_cache(maxsize=64)(self._hops_to)

    def within(self, node: Hashable, hops: int) -> Mapping[Hashable, int]:
        """By edges of either kind, in either direction."""
        return nx.single_source_shortest_path_length(self._either_way, node, hops)

    def _hops_to(self, node: Hashable) -> Mapping[Hashable, int]:
        """From everything that has a way there."""
        return nx.single_source_shortest_path_length(self._combined.reverse(copy=False), node)

    def _add_page(self, page: Page) -> None:
        """The page itself is no node, or everything on it would be two hops from everything else."""
        known = identities(page)
        pending: list[tuple[Node, Hashable, bool]] = [(page.root, steady_url(page.url), True)]
        while pending:
            parent, key, is_page = pending.pop()
            earlier: Counter[Hashable] = Counter()
            for child in parent.children:
                if child.id is not None or child.children:
                    looks = (child.role, steady(child.name))
                    own = (key, looks, earlier[looks]) if child.id is None else known[child.id]
                    earlier[looks] += 1
                    self.containment.add_node(own)
                    self.containment.add_edges_from(pairwise([own] if is_page else [key, own]))
                    pending.append((child, own, False))


def tree_distances(page: Page, bid: str) -> dict[str, int]:
    """The containment edges between one element and each of the others."""
    paths = {}
    pending: list[tuple[Node, frozenset[int]]] = [(page.root, frozenset())]
    while pending:
        node, above = pending.pop()
        path = above | {id(node)}
        if node.id is not None:
            paths[node.id] = path
        pending.extend((child, path) for child in node.children)
    return {other: len(path ^ paths[bid]) for other, path in paths.items()}

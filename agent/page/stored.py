"""A whole page as JSON."""

from collections.abc import Sequence
from typing import Self

from agent.identity import steady_url
from agent.page.tree import Node, Page, Tab
from agent.records import Record

_Row = tuple[int, str, str, str | None, str | None, tuple[str, ...], str | None, bool]


class StoredPage(Record):
    url: str
    title: str
    tabs: Sequence[tuple[str, str]] = ()
    active_tab: int = 0
    part: int = 0
    nodes: Sequence[_Row]
    """In reading order, so that no page is too deep to store: depth, and then the fields of `Node`."""

    @classmethod
    def of(cls, page: Page) -> Self:
        rows = []
        pending = [(0, page.root)]
        while pending:
            depth, node = pending.pop()
            states = tuple(node.states)
            link = node.url and steady_url(node.url)  # Links carry session keys that no page text shows.
            rows.append((depth, node.role, node.name, node.id, node.value, states, link, node.in_view))
            pending.extend((depth + 1, child) for child in reversed(node.children))
        tabs = [(tab.title, tab.url) for tab in page.tabs]
        return cls.model_construct(
            url=page.url, title=page.title, tabs=tabs, active_tab=page.active_tab, part=page.part, nodes=rows
        )

    def restored(self) -> Page:
        levels: list[list[Node]] = [[]]
        for row in self.nodes:
            children: list[Node] = []
            levels[row[0]].append(Node(*row[1:], children))
            levels[row[0] + 1 :] = [children]
        tabs = [Tab(*tab) for tab in self.tabs]
        return Page(self.url, self.title, levels[0][0], tabs, self.active_tab, self.part)

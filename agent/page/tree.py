"""A page as a tree of what a person could see and use."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

TEXT = "text"


@dataclass(slots=True)
class Node:
    role: str
    """An ARIA role; `text` for plain text; `clickable` for an element that takes clicks and has no role."""
    name: str = ""
    """The accessible name, or the words of a text node. Children do not repeat it."""
    id: str | None = None
    """Set on elements that can be acted on, and kept while the page changes around them."""
    value: str | None = None
    """What a field holds or a select shows. Passwords arrive masked."""
    states: Sequence[str] = ()
    """As the model reads them: `checked`, `disabled`, `expanded`, `editable`, `invalid: <message>`, ..."""
    url: str | None = None
    """Where a link leads."""
    in_view: bool = True
    children: Sequence[Node] = ()
    """A native select's children are its `option` nodes, which have no ids."""

    @property
    def is_native_option(self) -> bool:
        return self.role == "option" and self.id is None

    @property
    def options(self) -> list[str]:
        return [child.name for child in self.children if child.is_native_option]

    def walk(self) -> Iterator[Node]:
        """This node and everything below it, in reading order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))


@dataclass(frozen=True)
class Tab:
    title: str
    url: str


@dataclass(frozen=True, eq=False)
class Page:
    url: str
    title: str
    root: Node
    tabs: Sequence[Tab] = ()
    active_tab: int = 0
    part: int = 0
    """How many `scroll(0, 0)` calls in a row led here. Each turns to the next part of a text over budget."""

    @cached_property
    def elements(self) -> Mapping[str, Node]:
        """Everything that can be acted on, by id, in reading order."""
        return {node.id: node for node in self.root.walk() if node.id is not None}

"""An element's exact identity: this element, on this page."""

from collections import Counter
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from agent.actions import Action
from agent.identity.states import relative, steady, steady_url
from agent.page import Node, Page

_ITEMS = frozenset({"row", "listitem", "article"})
_WRAPPERS = frozenset({"document", "generic", "paragraph", "text", "none"})
_NEAREST_ANCESTORS = 6


class Identity(NamedTuple):
    url: str
    context: tuple[str, ...]
    """The roles of its nearest ancestors, outermost first."""
    item: str
    """The first words of the row or list item that it is in: what tells one Delete button from the next."""
    role: str
    name: str
    ordinal: int
    """How many elements before it agree with it in all of the above."""


_known: WeakKeyDictionary[Page, Mapping[str, Identity]] = WeakKeyDictionary()


def identities(page: Page) -> Mapping[str, Identity]:
    """By element id. No two elements of a page share one."""
    if page not in _known:
        _known[page] = _identify(page)
    return _known[page]


def moved(action: Action, source: Page, target: Page) -> Action | None:
    """The same action with the id that its element has on `target`. None if that page lacks the element."""
    if action.element is None:
        return action
    wanted = identities(source).get(action.element)
    if wanted and relative(source.url, source) == relative(target.url, target):
        wanted = wanted._replace(url=steady_url(target.url))  # The same site may be served on another port.
    bid = next((bid for bid, identity in identities(target).items() if identity == wanted), None)
    return None if bid is None else action.on(bid)


def _identify(page: Page) -> dict[str, Identity]:
    url = steady_url(page.url)
    found = {}
    earlier: Counter[tuple[object, ...]] = Counter()
    pending: list[tuple[Node, tuple[str, ...], str]] = [(page.root, (), "")]
    while pending:
        node, context, item = pending.pop()
        if node.id is not None:
            looks = (context, item, node.role, steady(node.name))
            found[node.id] = Identity(url, *looks, earlier[looks])
            earlier[looks] += 1
        if node.children:
            if node.role not in _WRAPPERS:
                context = (*context, node.role)[-_NEAREST_ANCESTORS:]
            if node.role in _ITEMS:
                item = steady(next((each.name for each in islice(node.walk(), 20) if each.name), "")[:80])
            pending.extend((child, context, item) for child in reversed(node.children))
    return found

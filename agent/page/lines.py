"""A tree as compact lines: a row or list item on each, with no wrappers and no repeated names."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from agent.page.tree import TEXT, Node, Page
from agent.page.wording import element, quote, state, words

URGENT = frozenset({"dialog", "alertdialog", "alert", "status"})
FIELDS = frozenset(
    {"textbox", "searchbox", "combobox", "listbox", "checkbox", "radio", "switch", "slider", "spinbutton"}
)
CELLS = frozenset({"cell", "gridcell", "columnheader", "rowheader"})
_PLAIN = CELLS | {TEXT, "generic", "paragraph", "listitem", "label", "code", "strong", "emphasis"}
"""Roles that add nothing to their words."""
_SECTIONS = URGENT | {
    *("table", "grid", "treegrid", "navigation", "form", "article", "iframe", "tabpanel"),
    *("menu", "menubar", "tablist", "tree", "radiogroup"),
}
_OUTLINE = _SECTIONS | {"heading"}
"""Worth a line even without a name."""
_NEVER_IN_A_ROW = _SECTIONS - {"form"} | {"row"}
_BLOCKS = _NEVER_IN_A_ROW | {"listitem"}
"""Never part of any other line."""
_PHRASES = frozenset({"heading", "link", "button"})
"""Keep several children on their own line."""

_MAX_INLINE_DEPTH = 8
_MAX_PIECES = 24
_MAX_INDENT = 8
_MAX_EMPTY_NODES = 50


@dataclass(slots=True)
class Line:
    text: str
    nodes: Sequence[Node]
    """What is written on the line, starting with the node that it stands for."""
    parent: int | None
    """The index of the line that this one is indented under."""
    indent: int
    urgent: bool
    """In a dialog or an alert."""

    @property
    def role(self) -> str:
        return self.nodes[0].role

    @property
    def in_view(self) -> bool:
        return self.nodes[0].in_view

    @property
    def focused(self) -> bool:
        return any("focused" in node.states for node in self.nodes)

    def __str__(self) -> str:
        return " " * self.indent + self.text


_laid_out: WeakKeyDictionary[Page, list[Line]] = WeakKeyDictionary()


def lines_of(page: Page) -> Sequence[Line]:
    """Worked out once for each page, which is rendered for several models and compared twice."""
    if page not in _laid_out:
        _laid_out[page] = _lay_out(page.root)
    return _laid_out[page]


def _lay_out(root: Node) -> list[Line]:
    lines: list[Line] = []
    pending: list[tuple[Node, int | None]] = [(root, None)]
    while pending:
        node, parent = pending.pop()
        own, below = _write(node)
        for text, nodes in own:
            above = None if parent is None else lines[parent]
            indent = min(above.indent + 1, _MAX_INDENT) if above else 0
            urgent = node.role in URGENT or (above is not None and above.urgent)
            lines.append(Line(text, nodes, parent, indent, urgent))
        if below:
            under = len(lines) - 1 if own else parent
            pending.extend((child, under) for child in reversed(below))
    return lines


_Written = tuple[Sequence[tuple[str, Sequence[Node]]], Sequence[Node]]
"""A node's own lines, and the children that go below them."""


def _write(node: Node) -> _Written:
    if node.role == "row" and (row := _row(node)) is not None:
        return row
    children = _news(node)
    if node.role in ("row", "listitem") and _is_bare(node):
        return _item(node, children)
    if _is_bare(node) and node.role in _PLAIN:
        return _paragraphs(node), children
    if _is_bare(node) and not node.name and not (node.role in _OUTLINE and _has_content(children)):
        return (), children
    if not children:
        return [(element(node), (node,))], ()
    if node.role not in _SECTIONS or len(children) == 1:
        nodes = [node]
        if (inside := _inside(node, children, nodes, _BLOCKS, 0)) is not None:
            return [(element(node) + inside, nodes)], ()
    return [(element(node) + ":", (node,))], children


def _paragraphs(node: Node) -> list[tuple[str, Sequence[Node]]]:
    parts = ((words(part), part) for part in node.name.splitlines())
    return [(text, (Node(TEXT, part, in_view=node.in_view),)) for text, part in parts if text]


def _row(row: Node) -> _Written | None:
    """None if a cell holds blocks or a great deal, as in a table that only lays the page out."""
    nodes = [row]
    cells = []
    for cell in row.children:
        pieces: list[str] = []
        if not _inline(cell, pieces, nodes, _NEVER_IN_A_ROW, 0):
            return None
        cells.append("; ".join(pieces))
    head = "" if _is_bare(row) and _repeats_children(row) else element(row) + " "
    return ([(f"{head}| {' | '.join(cells)}".rstrip(), nodes)] if head or any(cells) else ()), ()


def _item(item: Node, children: Sequence[Node]) -> _Written:
    """As many children as fit on the item's line; a nested list and what follows it go below."""
    nodes = [item]
    pieces = [] if _repeats_children(item) else [words(item.name)]
    for position, child in enumerate(children):
        piece_count, node_count = len(pieces), len(nodes)
        if not _inline(child, pieces, nodes, _BLOCKS, 0):
            text = "- " + "; ".join(pieces[:piece_count])
            return [(text.rstrip(), nodes[:node_count])], children[position:]
    if len(pieces) > 1:
        return [("- " + "; ".join(pieces), nodes)], ()
    return [(piece, nodes) for piece in pieces], ()


def _inline(node: Node, pieces: list[str], nodes: list[Node], blocks: frozenset[str], depth: int) -> bool:
    """Adds the node and all below it to a line. False if they need lines of their own."""
    role = node.role
    if role in blocks or depth > _MAX_INLINE_DEPTH or len(pieces) >= _MAX_PIECES:
        return False
    nodes.append(node)
    if not _is_bare(node) or (node.name and role not in _PLAIN) or (role == "heading" and node.children):
        inside = _inside(node, _news(node), nodes, blocks, depth + 1) if node.children else ""
        if inside is None:
            return False
        pieces.append(element(node) + inside)
        return True
    if node.name and (text := words(node.name)):
        pieces.append(text)
    for child in node.children and _news(node):  # noqa: SIM110 - `all` is slower, and this is the hottest loop.
        if not _inline(child, pieces, nodes, blocks, depth + 1):
            return False
    return True


def _inside(
    node: Node, children: Sequence[Node], nodes: list[Node], blocks: frozenset[str], depth: int
) -> str | None:
    """What follows a node on its own line: its options, or a few children. None if there are more."""
    if children and all(each.is_native_option and not each.children for each in children):
        nodes.extend(children)
        return " options: " + ", ".join(_option(child, node) for child in children)
    pieces: list[str] = []
    if not all(_inline(child, pieces, nodes, blocks, depth) for child in children):
        return None
    if len(pieces) <= 1:
        return "".join(f": {piece}" for piece in pieces)
    return f": ({'; '.join(pieces)})" if depth or node.role in _PHRASES else None


def _option(option: Node, select: Node) -> str:
    states = (state(each) for each in option.states if each != "selected" or option.name != select.value)
    return " ".join([quote(option.name), *states])


def _news(node: Node) -> Sequence[Node]:
    """The children, less those that only repeat their parent's name or the name of a field beside them."""
    children = node.children
    if not children or (len(children) == 1 and not node.name):
        return children
    repeats = set()
    for position, child in enumerate(children):
        if child.role in FIELDS and child.name:
            labels = (at for at in (position - 1, position + 1) if 0 <= at < len(children))
            repeats.update([at for at in labels if _only_says(children[at], child.name)][:1])
        elif node.name and _only_says(child, node.name):
            repeats.add(position)
    return [child for at, child in enumerate(children) if at not in repeats] if repeats else children


def _only_says(node: Node, name: str) -> bool:
    return node.role in (TEXT, "img", "image") and node.name == name and _is_bare(node) and not node.children


def _repeats_children(node: Node) -> bool:
    """Whether the name adds nothing: it is empty, or is the children's names strung together."""
    return not node.name.strip() or node.name == " ".join(child.name for child in node.children if child.name)


def _is_bare(node: Node) -> bool:
    return node.id is None and not node.states and not node.value


def _has_content(children: Sequence[Node]) -> bool:
    """Gives up and says yes after a while, or deep nesting would take quadratic time."""
    below = enumerate(node for child in children for node in child.walk())
    return any(node.name.strip() or not _is_bare(node) or seen > _MAX_EMPTY_NODES for seen, node in below)

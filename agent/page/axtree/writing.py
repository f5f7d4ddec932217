"""A page in BrowserGym's full style: a line for each node, indented by tabs."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from agent.page.axtree.vocabulary import CLICKABLE, CONTROLS, THEIR_ROLES, is_select, properties_of
from agent.page.lines import URGENT, Line
from agent.page.priority import by_priority
from agent.page.tokens import clip, count_tokens
from agent.page.tree import TEXT, Node, Page
from agent.page.wording import quote

_TEXT_SHARE = 8
"""On a page over budget, no one name, value or address takes more than this part of it."""
_ROW_SHARE = 3
"""A row that takes at most this part of the budget is shown whole or not at all."""
_SURROUNDINGS = (0, -1, 1, -2, 2, -3, 3)


def render_full(
    page: Page,
    budget: int | None = None,
    focus: str = "",
    *,
    urls: bool = False,
    root: bool = False,
    keep: Collection[str] = (),
) -> str:
    """The page in at most `budget` tokens: first the elements in `keep`, then what `render` would choose.

    `urls` adds where links lead. `root` adds the RootWebArea line, and marks what is clickable and visible.
    """
    style = _Style(urls, root)
    text = "\n".join([*style.head(page), *(line.text for line in style.lines(page))])
    if budget is None or count_tokens(text) <= budget:
        return text
    style = replace(style, longest=max(budget // _TEXT_SHARE, 8))
    head, lines = style.head(page), style.lines(page)
    room = budget - sum(count_tokens(f"{line}\n") for line in head)
    if room < 0:
        return ""
    return "\n".join([*head, *(lines[index].text for index in _choose(lines, room, focus, keep))])


@dataclass(frozen=True)
class _Style:
    urls: bool
    root: bool
    longest: int | None = None

    def head(self, page: Page) -> list[str]:
        line = ", ".join([f"RootWebArea {self._quote(page.title)}", "focused", *self._url(page.url)])
        return [line] if self.root else []

    def lines(self, page: Page) -> list[Line]:
        lines: list[Line] = []
        pending: list[tuple[Node, int | None]] = [(page.root, None)]
        while pending:
            node, parent = pending.pop()
            if node.role not in ("document", "generic") or node.name or node.id:
                above = None if parent is None else lines[parent]
                indent = above.indent + 1 if above else int(self.root)
                text = "\t" * indent + self._element(node, above.nodes[0] if above else page.root)
                urgent = node.role in URGENT or (above is not None and above.urgent)
                lines.append(Line(text, (node,), parent, indent, urgent))
                parent = len(lines) - 1
            pending.extend((child, parent) for child in reversed(node.children))
        return lines

    def _element(self, node: Node, parent: Node) -> str:
        role = "generic" if node.role == CLICKABLE else THEIR_ROLES.get(node.role, node.role)
        text = f"{role} {self._quote(node.name)}"
        if node.id is not None:
            text = f"[{node.id}] {text}"
        if node.value:
            text += f" value={self._quote(node.value)}"
        return ", ".join([text, *self._marks(node), *self._properties(node, parent)])

    def _marks(self, node: Node) -> Iterator[str]:
        if node.id is not None and (self.root or node.role not in CONTROLS):
            yield "clickable"
        if self.root and node.in_view and node.id is not None and node.role != TEXT:
            yield "visible"

    def _properties(self, node: Node, parent: Node) -> Iterator[str]:
        yield from properties_of(node)
        if node.is_native_option and not node.states and is_select(parent):
            chosen = (parent.value or "").split(", ") if "multiple" in parent.states else [parent.value or ""]
            yield f"selected={node.name in chosen}"
        if self.urls:
            yield from self._url(node.url)

    def _url(self, url: str | None) -> list[str]:
        return [f"url={self._quote(url)}"] if url else []

    def _quote(self, text: str) -> str:
        return quote(text if self.longest is None else clip(text, self.longest))


def _choose(lines: Sequence[Line], room: int, focus: str, keep: Collection[str]) -> list[int]:
    """The lines that fit, in page order. Each brings its containers, so they still make a tree."""
    costs = [count_tokens(f"{line.text}\n") for line in lines]
    companions = _companions(lines, costs, room // _ROW_SHARE)
    kept = [index for index, line in enumerate(lines) if line.nodes[0].id in keep]
    first = [index + step for step in _SURROUNDINGS for index in kept if 0 <= index + step < len(lines)]
    chosen: set[int] = set()
    for index in [*first, *by_priority(lines, range(len(lines)), costs, focus)]:
        wanted: set[int] = set()
        for each in companions.get(index, [index]):
            above: int | None = each
            while above is not None and above not in chosen and above not in wanted:
                wanted.add(above)
                above = lines[above].parent
        if (price := sum(costs[each] for each in wanted)) <= room:
            room -= price
            chosen |= wanted
    return sorted(chosen)


def _companions(lines: Sequence[Line], costs: Sequence[int], most: int) -> dict[int, list[int]]:
    """For each line in a table's row, the whole row and the table's header. A cell means little alone."""
    row_of: dict[int | None, int] = {}
    rows: defaultdict[int, list[int]] = defaultdict(list)
    for index, line in enumerate(lines):
        if (row := index if line.role == "row" else row_of.get(line.parent)) is not None:
            row_of[index] = row
            rows[row].append(index)
    headers: dict[int | None, list[int]] = {}
    companions: dict[int, list[int]] = {}
    for row, members in rows.items():
        if sum(costs[index] for index in members) <= most:
            companions |= dict.fromkeys(members, headers.setdefault(lines[row].parent, members) + members)
    return companions

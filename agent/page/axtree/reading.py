"""A page from WebArena's or BrowserGym's text, shaped as our browser would have given it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from agent.page.axtree.syntax import Entry, Properties, entries, tab_titles
from agent.page.axtree.vocabulary import CLICKABLE, CONTROLS, our_role, states_of, takes_text
from agent.page.lines import CELLS
from agent.page.tree import TEXT, Node, Page, Tab

_ROOT = re.compile(r"^(?:\[\w+\] ?)?RootWebArea", re.MULTILINE)
_ICON = re.compile("[\ue000-\uf8ff]")
_UNREAD = frozenset({"ListMarker", "LineBreak", "InlineTextBox"})
_WRAPPERS = frozenset({"generic", "label", "paragraph", "rowgroup", "strong", "emphasis", "code", "mark"})
_NAMED_BY_CONTENT = CELLS | {"heading", "row", "generic"}
_COUNT_WHEN_EMPTY = CELLS | {"option"}
_SELECT_PARTS = frozenset({"combobox", "listbox", "option", "menuitem"})


@dataclass(slots=True)
class _Open:
    """An element whose children are still being read."""

    entry: Entry
    in_view: bool
    children: list[Node] = field(default_factory=list)


def parse_tree(text: str, url: str = "", keep: Collection[str] = ()) -> Page:
    """Only what can be acted on has an id, and the elements in `keep`. `url` is for trees that give none.

    Any text gives a page: what cannot be read is passed over.
    """
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    start = _ROOT.search(text)
    found = list(entries(text[start.start() :] if start else text))
    top = found.pop(0) if start and found else Entry(0, "", "RootWebArea", "", {}, False)
    root = Node("document", id=top.id if top.id and top.id in keep else None, children=_nodes(found, keep))
    title, url = top.name.strip(), top.properties.get("url") or url
    titles, active = tab_titles(text.lstrip().partition("\n")[0])
    tabs = [Tab(title, url) if index == active else Tab(each, "") for index, each in enumerate(titles)]
    return Page(url, title, root, tabs or [Tab(title, url)], active)


def _nodes(found: Sequence[Entry], keep: Collection[str]) -> list[Node]:
    marks_view = any("visible" in entry.properties for entry in found)
    in_view = True
    path = [_Open(Entry(-1, "", "", "", {}, False), in_view)]
    for entry in found:
        while path[-1].entry.indent >= entry.indent:
            _close(path, keep)
        if marks_view and entry.id:  # Text is never marked, so it goes with the element before it.
            in_view = "visible" in entry.properties
        path.append(_Open(entry, in_view))
    while len(path) > 1:
        _close(path, keep)
    return path[0].children


def _close(path: list[_Open], keep: Collection[str]) -> None:
    """Gives the innermost element to its parent, or only its children if it says nothing itself."""
    closed = path.pop()
    entry, children, siblings = closed.entry, closed.children, path[-1].children
    role, properties = our_role(entry.role), entry.properties
    kept = bool(entry.id) and entry.id in keep
    if not kept and (entry.cut_off or entry.role in _UNREAD or properties.get("hidden") == "true"):
        siblings += children
        return
    node = Node(role, _tidy(entry.name, role), in_view=closed.in_view)
    usable = role in CONTROLS or ("clickable" in properties and role != "label")
    if entry.id and (usable or kept):
        node.id = entry.id
    if children:
        _adopt(node, children)
    if usable:
        _make_control(node, properties, keep)
    if node.id or node.name or role in _COUNT_WHEN_EMPTY or (node.children and role not in _WRAPPERS):
        siblings.append(node)
    else:
        siblings += node.children


def _tidy(name: str, role: str) -> str:
    """An icon font's glyph is kept only where it is all that tells one control from another."""
    name = name.strip()
    if name.isascii():
        return name
    return _ICON.sub("", name).strip() or (name if role in CONTROLS else "")


def _adopt(node: Node, children: list[Node]) -> None:
    """Says a name once. Chromium gives it both to an element and to what the element holds."""
    if node.name and node.role not in ("textbox", "searchbox", "combobox", "spinbutton"):
        if node.role in _NAMED_BY_CONTENT and not all(map(_is_words, children)):
            inside = "".join(each.name for child in children for each in child.walk())
            if "".join(inside.split()) == "".join(node.name.split()):
                node.name = ""
        children = [child for child in children if not (_is_words(child) and child.name in node.name)]
    node.children = children


def _is_words(node: Node) -> bool:
    return node.role in (TEXT, "img", "generic") and node.id is None and not node.children


def _make_control(node: Node, properties: Properties, keep: Collection[str]) -> None:
    node.states = states_of(node.role, properties)
    node.value = properties.get("value", properties.get("valuetext"))
    if node.role == "link":
        node.url = properties.get("url") or None
    elif node.role == "generic":
        node.role = CLICKABLE
        if not node.name and all(map(_is_words, node.children)):
            node.name, node.children = " ".join(child.name for child in node.children), ()
    elif options := _native_options(node, properties):
        _make_select(node, options, keep)
    elif takes_text(node.role, properties):
        # WebArena shows what a field holds only as its children.
        node.value = node.value or "\n".join(child.name for child in node.children if child.role == TEXT)
        node.children = [child for child in node.children if not _is_words(child)]


def _native_options(node: Node, properties: Properties) -> list[Node]:
    is_native = properties.get("hasPopup") == "menu" if node.role == "combobox" else "multiple" in node.states
    if not is_native or node.role not in ("combobox", "listbox"):
        return []
    return [each for each in node.walk() if each.role in ("option", "menuitem")]


def _make_select(select: Node, options: list[Node], keep: Collection[str]) -> None:
    select.value = select.value or ", ".join(each.name for each in options if "selected" in each.states)
    select.states = tuple(state for state in select.states if state != "collapsed")
    others = [each for each in select.walk() if each.id in keep and each.role not in _SELECT_PARTS]
    for each in [*options, *others]:
        each.children = ()
    for option in options:
        option.role, option.in_view = "option", select.in_view
        option.id = option.id if option.id in keep else None
        option.states = ("disabled",) if "disabled" in option.states else ()
    select.children = [*options, *others]

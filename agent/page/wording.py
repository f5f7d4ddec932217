"""How one node is written. Whatever a page says stays text: it cannot pass for an element or start a line."""

import re

from agent.page.tree import Node

# Text that could be taken for an element, a cell border, or one of our own kinds of line.
_SYNTAX_ANYWHERE = re.compile(r"[\[|]")
_SYNTAX_AT_START = re.compile(r"""[…'"]|-(?: |$)|URL:|Title:|Tab \d|[a-z]+(?::(?: |$)| ['"])""")
_ID_LOOKALIKE = re.compile(
    r"""\[(\w{0,16}\d\w{0,16}(?=\]\s*\w)|[^\s\[\]]{1,32}(?=\]\s*\w{1,32}\s*\\?['"]))\]"""
)
_ESCAPED_JOINER = re.compile(r"\\(?:\\|u(200[cd]))")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
TYPED_IN = frozenset({"textbox", "searchbox", "spinbutton"})
"""Roles that already say `editable`."""
_ID = re.compile(r"""\[\w+\] (?=\w+ ['"])""")
_STATES = r"(?:(?: [a-z]+)+(?=$|[;:)]| \|))?"
_NAMED = re.compile(rf"""\b\w+[ =](?:'((?:[^'\\]|\\.)*)'?|"((?:[^"\\]|\\.)*)"?){_STATES}""")
_PIECE_BREAK = re.compile(r"; | \| |: \(|(?<=heading): ")
_UNNAMED = frozenset(
    {"heading", "table", "form", "menu", "navigation", "dialog", "alert", "article", "tabpanel"}
)


def describe(node: Node) -> str:
    return f"{node.role} {quote(node.name)}"


def element(node: Node) -> str:
    """`[id] role 'name'`, then the value and the states."""
    if node.id is not None:
        text = f"[{node.id}] {node.role} {quote(node.name)}"
    else:
        text = describe(node) if node.name else node.role
    if node.value:
        text += f" value={quote(node.value)}"
    for each in node.states:
        if each != "editable" or node.role not in TYPED_IN:
            text += " " + state(each)
    return text


def state(text: str) -> str:
    """What follows a colon, as in `invalid: <message>`, is the page's own wording."""
    kind, colon, message = text.partition(": ")
    if colon and kind.isalpha():
        return f"{kind}: {quote(message)}"
    return text if text.replace(" ", "").replace("=", "").isalnum() else quote(text)


def quote(text: str) -> str:
    """A Python literal, which a model can copy into an action."""
    quoted = repr(text)
    if "\\u200" in quoted:  # Joiners are part of the spelling in Persian, Indic scripts and emoji.
        quoted = _ESCAPED_JOINER.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[0], quoted)
    return _ID_LOOKALIKE.sub(r"\\[\1\\]", quoted) if "[" in quoted else quoted


def words(text: str) -> str:
    """Text on one line: bare where that is safe, and otherwise quoted."""
    if text.isalnum():
        return text
    printable = text.isprintable()
    text = " ".join((text if printable else text.translate(_INVISIBLE)).split())
    if not (printable or text.isprintable()) or _SYNTAX_ANYWHERE.search(text) or _SYNTAX_AT_START.match(text):
        return quote(text)
    return text


def shown_ids(text: str) -> set[str]:
    return set(re.findall(r"\[(\w+)\] ", text))


def without_ids(line: str) -> str:
    return _ID.sub("", line)


def phrases(line: str) -> list[str]:
    """The names and texts on a line that has no ids, without their roles and states."""
    pieces = (piece.strip(" -|:()") for piece in _PIECE_BREAK.split(_NAMED.sub(r"; \1\2; ", line)))
    return [piece for piece in pieces if piece and piece not in _UNNAMED]

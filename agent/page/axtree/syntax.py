"""The lines of a tree's text. The two styles differ only in what follows an element's name.

WebArena:    [12] checkbox 'Gift' checked: true required: False
BrowserGym:  [12] checkbox 'Gift', clickable, checked='true'
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

Properties = Mapping[str, str]
"""One that is only named, such as `focused`, has the value `true`. All truth values are in lower case."""

# Text that went through a tokenizer has lost the spaces around some quotes: `link'more'expanded: False`.
_STARTS_ENTRY = r"""[ \t]*+(?:\[\w*+(?:\]|\Z)|[\w-]++ ['"]|StaticText|generic\b)"""
_NAME = "|".join(
    rf"{mark}((?:[^{mark}\\\n]++|\\.?|{mark}(?=\w)(?!\w++[:=])|\n(?!{_STARTS_ENTRY}))*+)({mark}?)"
    for mark in "'\""
)
_ENTRY = re.compile(rf"^([ \t]*+)(?:\[(\w++)\] ?)?([A-Za-z][\w-]*+)(?: ?(?:{_NAME}))?(.*)", re.MULTILINE)
_PROPERTY = re.compile(
    r"""(\w++) (?:
        ='((?:[^'\\]++|\\.)*+)' | ="((?:[^"\\]++|\\.)*+)" | =([\w.+-]++) | (=.*)
        | :[ ]?(.*?) (?=[ ]\w++:(?:[ ]|$) | $)
    )?""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"""\\(?:([\\'"\[\]])|[nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U00(?:0[0-9a-f]|10)[0-9a-f]{4})""")
_TAB = re.compile(r"(?:^| \| )Tab (\d{1,4})( \(current\))?: ?")
_TEXTUAL = frozenset({"value", "valuetext", "url"})


class Entry(NamedTuple):
    indent: int
    id: str
    role: str
    name: str
    properties: Properties
    cut_off: bool


def entries(text: str) -> Iterator[Entry]:
    """One for each element. Other lines are passed over."""
    found = _ENTRY.findall(text)
    for position, (indent, id, role, single, closed, double, also_closed, rest) in enumerate(found, start=1):
        whole = bool(closed or also_closed) or role == "generic"
        if name := single or double:
            name = _unescape(name)
        if whole or id or name:
            cut_off = not whole and position == len(found)
            yield Entry(len(indent), id, role, name, _properties(rest), cut_off)


def tab_titles(header: str) -> tuple[list[str], int]:
    """The titles in `Tab 0: Help | Tab 1 (current): Orders`, and which tab is the current one."""
    marks: list[re.Match[str]] = []
    for mark in _TAB.finditer(header):
        if int(mark[1]) == len(marks):  # Any other is part of a title.
            marks.append(mark)
    ends = [*(mark.start() for mark in marks[1:]), len(header)]
    titles = [header[mark.end() : end].strip() for mark, end in zip(marks, ends, strict=False)]
    return titles, next((index for index, mark in enumerate(marks) if mark[2]), 0)


@lru_cache(maxsize=4096)
def _properties(text: str) -> Properties:
    properties = {}
    for key, single, double, number, cut_off, plain in _PROPERTY.findall(text.rstrip()):
        value = _unescape(single or double) or number or plain
        if not cut_off:
            properties[key] = value if key in _TEXTUAL else value.lower() or "true"
    return properties


def _unescape(text: str) -> str:
    if "\\" not in text:
        return text
    return _ESCAPE.sub(lambda found: found[1] or found[0].encode().decode("unicode_escape"), text)

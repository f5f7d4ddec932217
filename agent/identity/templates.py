"""An element's template identity: this element, on any page of this kind.

Nothing here knows a site. Sites print the names of their things as they are in the address, as in the link
'kiln' to /orchard/kiln, and reword their sections, as in 'Pull Requests' to /pulls. So a part of an address
is a *particular* if the page spells it out, or if it has a digit.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote_plus
from weakref import WeakKeyDictionary

from agent.identity.elements import identities
from agent.identity.states import origin_of, relative
from agent.page import Page

_PART = re.compile(r"(?<=/)[^/?#&=]+|(?<==)[^&#]+|(?<=#).+")
_WORD = re.compile(r"[^\s/:,()'\"]+")
_PARTICULAR = re.compile(r"[\d@]|\[(?:token|email|card)\]")
"""With what redaction leaves in the place of one, so that a stored page is of the same kind as the live."""
_PAGE_FILE = re.compile(r"\D.*\.(?:html?|php|aspx?)")


class Template(NamedTuple):
    page: str
    """The kind of page: its address with `*` for each particular."""
    context: tuple[str, ...]
    role: str
    name: str
    """With `*` for each number and particular."""
    link: str
    """The kind of page that it links to, if it does."""
    particulars: tuple[str, ...]
    """What the stars in `page`, and then those in `link`, stand for."""


_spelt: WeakKeyDictionary[Page, frozenset[str]] = WeakKeyDictionary()


def page_kind(page: Page) -> str:
    """Such as `http://git.test/*/*/issues/*`. The query and fragment make no difference."""
    return _kind_and_particulars(page)[0]


def template_of(page: Page, bid: str) -> Template:
    identity, href = identities(page)[bid], page.elements[bid].url
    kind, own = _kind_and_particulars(page)
    link, linked = _starred(relative(href, page), page) if href else ("", ())
    particulars = (*own, *linked)
    name = _WORD.sub(
        lambda word: "*" if word[0] in particulars or _PARTICULAR.search(word[0]) else word[0], identity.name
    )
    return Template(kind, identity.context, identity.role, name, link, particulars)


def _kind_and_particulars(page: Page) -> tuple[str, tuple[str, ...]]:
    path, particulars = _starred(re.split(r"[?#]", relative(page.url, page))[0], page)
    return origin_of(page.url) + path, particulars


def _starred(address: str, page: Page) -> tuple[str, tuple[str, ...]]:
    spelt, origin = _spelt_out(page), origin_of(address)
    particulars = []

    def star(part: re.Match[str]) -> str:
        text = unquote_plus(part[0])
        if text in spelt or (_PARTICULAR.search(text) and not _PAGE_FILE.fullmatch(text)):
            particulars.append(text)
            return "*"
        return part[0]

    return origin + _PART.sub(star, address[len(origin) :]), tuple(particulars)


def _spelt_out(page: Page) -> frozenset[str]:
    """The title's words, and those that a link has in both its name and its address."""
    if page not in _spelt:
        words = set(_WORD.findall(page.title))
        for node in page.elements.values():
            if node.url:
                words.update(word for word in _WORD.findall(node.name[:200]) if f"/{word}" in node.url)
        _spelt[page] = frozenset(words)
    return _spelt[page]

"""A page's state, apart from its element ids, its focus and scrolling, and text that changes by itself."""

import re
from functools import lru_cache
from hashlib import blake2b
from weakref import WeakKeyDictionary

from agent.page import Page

_UNIT = r"(?:second|minute|hour|day|week|month|year|sec|min|hr)s?"
# Each begins with a digit or a fixed word, so that a long page is searched quickly.
_VOLATILE_TEXT = re.compile(
    rf"\b(?:(?:\d{{1,4}}|an?|one|a few) {_UNIT} ago|just now"
    r"|\d\d?:\d\d:\d\d(?: ?[AaPp][Mm])?|\d{1,6}(?:\.\d{1,6})? ?ms|[0-9a-f]{32,})\b"
)
_VOLATILE_IN_URL = re.compile(
    r"[&;](?:_|ts|timestamp|sid|hash|sig|signature|[\w-]{0,20}(?:token|nonce|csrf|sess(?:ion)?id|form_key))=[^&#]*"
    r"|/(?:key|form_key|uenc)/[^/?#]{16,}"
    r"|#map=[-\d./]*",
    re.IGNORECASE,
)
_ORIGIN = re.compile(r"\w+://[^/?#]*")

_ids: WeakKeyDictionary[Page, str] = WeakKeyDictionary()


def steady(text: str) -> str:
    """Without ages, clock times to the second, timings and tokens. Other numbers and dates are content."""
    return _VOLATILE_TEXT.sub("~", text)


@lru_cache(maxsize=4096)
def steady_url(url: str) -> str:
    """Without session keys, cache busters, a map's viewport and a trailing slash."""
    address, _, query = url.partition("?")
    address, query = (_VOLATILE_IN_URL.sub("", part).rstrip("#") for part in (address, f"&{query}"))
    return f"{address.rstrip('/')}?{query.removeprefix('&')}".removesuffix("?")


def origin_of(url: str) -> str:
    return found[0] if (found := _ORIGIN.match(url)) else ""


def relative(url: str, page: Page) -> str:
    """`url` from its path on, if it is on the page's own site."""
    url, origin = steady_url(url), origin_of(page.url)
    return "/" + url[len(origin) :].removeprefix("/") if origin and origin_of(url) == origin else url


def state_id(page: Page) -> str:
    """Pages with the same id have the same nodes in the same order."""
    if page not in _ids:
        nodes = (
            f"{node.role}\t{steady(node.name)}\t{node.value or ''}\t{len(node.children)}\t"
            + (" ".join(state for state in node.states if state != "focused") if node.states else "")
            for node in page.root.walk()
        )
        text = "\n".join([steady_url(page.url), str(len(page.tabs) or 1), *nodes])
        _ids[page] = blake2b(text.encode(errors="replace"), digest_size=10).hexdigest()
    return _ids[page]

"""Some sites sign out or delete on a plain GET, which only a link's words give away."""

import re
from urllib.parse import unquote_plus

_IN_TWO_WORDS = r"(?i:(?:log|sign)[-_ ](?:out|off))"
_SIGN_OUT = re.compile(rf"(?i:(?:log|sign)(?:out|off))|(?<![a-z]){_IN_TWO_WORDS}|{_IN_TWO_WORDS}(?![a-z])")
"""Two words need a word's edge on one side, which `catalog-offers` lacks."""
_VERBS = frozenset(
    {"delete", "remove", "destroy", "trash", "purge", "flush", "revoke", "unsubscribe", "deactivate", "del"}
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_LONGEST_COMMAND = 2
"""In words. A longer part, such as `remove-a-user`, is a page's title."""


def address_acts(url: str) -> bool:
    parts = re.split(r"[/?&=#;]", url.partition("://")[2].partition("/")[2])
    for part in map(unquote_plus, parts):
        words = [word.lower() for word in _WORD.findall(part.partition(".")[0])]
        if _SIGN_OUT.search(part) or (len(words) <= _LONGEST_COMMAND and _VERBS.intersection(words)):
            return True
    return False


def name_acts(name: str) -> bool:
    words = _WORD.findall(name)
    short = len(words) <= _LONGEST_COMMAND
    return short and bool(_SIGN_OUT.search(name) or _VERBS.intersection(map(str.lower, words)))

"""Token counts without a tokenizer: each UTF-8 byte has a weight, checked against real tokenizers."""

import string
from bisect import bisect_right
from itertools import accumulate

_UNITS = 20
"""Weights are in twentieths of a token."""
_WEIGHT_BY_KIND = {string.ascii_lowercase: 4, string.ascii_uppercase: 10, string.digits: 20, " ": 8, "\n": 20}
_PUNCTUATION, _NOT_ASCII = 14, 8
_WEIGHTS = bytes(
    next(
        (weight for kind, weight in _WEIGHT_BY_KIND.items() if chr(byte) in kind),
        _PUNCTUATION if byte < 128 else _NOT_ASCII,
    )
    for byte in range(256)
)


def count_tokens(text: str) -> int:
    """An estimate. Joined texts never count for more than the sum of their counts, so budgets add up."""
    return -(-sum(_encode(text).translate(_WEIGHTS)) // _UNITS)


def length_within(text: str, tokens: int) -> int:
    """The length of the longest start of `text` that counts for at most `tokens`."""
    units = max(tokens, 0) * _UNITS
    start = _encode(text[:units])
    fitting = bisect_right(list(accumulate(start.translate(_WEIGHTS))), units)
    return len(start[:fitting].decode(errors="ignore"))


def clip(text: str, tokens: int) -> str:
    """`text`, cut short with an ellipsis if it counts for more than `tokens`."""
    if count_tokens(text) <= tokens:
        return text
    room = tokens - count_tokens("…")
    return text[: length_within(text, room)] + "…" if room > 0 else ""


def _encode(text: str) -> bytes:
    return text.encode(errors="replace")  # Scripts can put half a surrogate pair on a page.

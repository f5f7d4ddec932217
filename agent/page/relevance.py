"""Which lines of a page bear on a goal."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

UNSPACED = (
    "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese put no spaces between words.
)
_WORD = re.compile(rf"[^\W_{UNSPACED}]+")
_TERM = re.compile(rf"#?{_WORD.pattern}(?:\.\d+)*")
_CHARACTER_PAIR = re.compile(rf"(?=([{UNSPACED}]{{2}}))")
_COMPOUND = re.compile(r"\w{1,64}(?:[-./@:,]\w{1,64}){1,8}")
_ENDING = re.compile(r"(?<=\w{4})(?:ies|ing|ed|es|s|e|y)$")
STOP_WORDS = frozenset(
    "a an and are as at be by can did do does for from has have how i if in into is it me my of on or s that "  # noqa: SIM905
    "the their then there this to was were what when where which who with you your".split()
)
_QUOTED = re.compile(r'"([^"]{1,120})"')
_MAX_TERMS = 100
_WEAKEST_SHARE = 0.25


def most_relevant(texts: Sequence[str], goal: str) -> list[int]:
    """Indexes of the texts that share words with the goal, best first. Rare words count for most."""
    folded = [text.casefold() for text in texts]
    everything = "\n".join(folded)
    ends = list(accumulate(len(text) + 1 for text in folded))
    scores: defaultdict[int, float] = defaultdict(float)
    terms = []
    for pattern in _patterns(goal.casefold()):
        # Taking the rest of the line along finds each line once.
        hits = [found.start() for found in re.finditer(pattern + ".*", everything)]
        if hits and len(hits) <= max(len(texts) / 2, 3):
            rarity = math.log(1 + len(texts) / len(hits))
            terms.append([bisect_right(ends, start) for start in hits])
            for index in terms[-1]:
                scores[index] += rarity
    ranked = sorted(scores, key=lambda index: (-scores[index], index))
    places = {index: place for place, index in enumerate(ranked)}
    # Each word's best line goes first, or a long quoted title would crowd out the verb's button.
    champions = sorted({min(map(places.__getitem__, hits)) for hits in terms})
    weakest = _WEAKEST_SHARE * max(scores.values(), default=0)
    strong = [index for index in ranked if scores[index] >= weakest]
    return list(dict.fromkeys([*(ranked[place] for place in champions), *strong]))


def quoted_in(goal: str) -> list[str]:
    """What a goal puts in quotes is what it wants typed or found."""
    return _QUOTED.findall(goal)


def words_of(goal: str) -> list[str]:
    """As one might type them: a date, a version or an address is one word."""
    return re.findall(r"\w+(?:[./@:-]\w+)*", goal)


def stems(text: str) -> dict[str, str]:
    """Each telling word, by its stem. `#4` and `v1.2` are words."""
    words = (word for word in _TERM.findall(text.casefold()) if word not in STOP_WORDS)
    return {_ENDING.sub("", word): word for word in words}


def whole_word(phrase: str) -> re.Pattern[str]:
    """Finds it in any letter case, but not as part of a longer word."""
    return re.compile(rf"(?<!\w){re.escape(phrase)}(?!\w)", re.IGNORECASE)


def _patterns(goal: str) -> list[str]:
    """Each starts with plain letters, which `re` finds many times faster than a word boundary."""
    patterns = list(_CHARACTER_PAIR.findall(goal))
    for term in _COMPOUND.findall(goal) + _WORD.findall(goal):
        if term in STOP_WORDS:
            continue
        if term.isalpha():
            stem = _ENDING.sub("", term)
            ending = "" if len(stem) > 3 else r"s?(?![^\W_])"
            patterns.append(rf"{stem}(?<![^\W_]{stem}){ending}")
        else:  # Zeros may pad a number, and an element's id is not a match for it.
            code = re.escape(term)
            patterns.append(rf"{code}(?<![a-z1-9]{code})(?<![1-9]0{code})(?![^\W_]|\] )")
    return list(dict.fromkeys(patterns))[:_MAX_TERMS]

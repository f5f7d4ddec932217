"""Tells answers that differ in wording from answers that differ in substance."""

import re
from dataclasses import dataclass

from rapidfuzz.fuzz import token_set_ratio

_FILLER = frozenset(
    """
    a an the is are was were be been being am has have had do does did it its it's this that these those
    there i i've we you your my our of for in on at as by with and so now here which also just currently
    successfully answer result value final requested according based shown shows listed page found find see
    can task please
    """.split()  # noqa: SIM905
)
_NEGATIONS = frozenset({"no", "not", "never", "none", "cannot", "without", "false"})
_TOKEN = re.compile(r"(?<![\w])-?\d+(?:,\d{3})*(?:\.\d+)?(?![\w.:/-]*\w)|\w+(?:['’.@:/-]+\w+)*[+#]*|[%€£¥<>]")
_NUMBER = re.compile(r"-?[1-9][\d,]*(\.\d+)?|-?0\.\d+")
# In "Priced at $12" the capital marks no name.
_VERB_OPENING = re.compile(r"[A-Z][a-z]+(ed|ing|ly|s) (at|for|on|in|to|from|about|the|a|\W?\d)")
_ALIKE = 60


@dataclass(frozen=True)
class Gist:
    words: tuple[str, ...]
    """The words that carry meaning, in order."""
    new: tuple[str, ...]
    """Those of them that the goal did not supply."""
    facts: frozenset[str]
    """The figures, names and negations among those."""

    def same_as(self, other: "Gist") -> bool:
        """Certainly the same answer: one adds nothing to the other but words of the question."""
        if self.words == other.words:
            return True
        shorter, longer = sorted((self.words, other.words), key=len)
        remaining = iter(longer)
        return bool(self.new) and self.new == other.new and all(word in remaining for word in shorter)

    def echoes(self, other: "Gist") -> bool:
        """Probably the same answer, though not surely enough to pool their votes."""
        if self.facts != other.facts:
            return False
        return bool(self.facts) or token_set_ratio(" ".join(self.words), " ".join(other.words)) >= _ALIKE


def gist(answer: str, goal: str) -> Gist:
    tokens = _meaningful(answer) or [(answer.strip().casefold(), True)]
    asked = {word for word, _ in _meaningful(goal)} - _NEGATIONS
    if any(word[:1].isdigit() for word, _ in tokens[1:]) and _VERB_OPENING.match(answer):
        tokens[0] = (tokens[0][0], False)
    return Gist(
        words=tuple(word for word, _ in tokens),
        new=tuple(word for word, _ in tokens if word not in asked),
        facts=frozenset(
            word for word, is_fact in tokens if is_fact and (word not in asked or word[:1].isdigit())
        ),
    )


def _meaningful(text: str) -> list[tuple[str, bool]]:
    """Each word in its plain form, and whether it states a fact."""
    words = []
    for found in _TOKEN.finditer(re.sub(r"n['’]t\b", " not", text)):
        token, word = found[0], found[0].casefold()
        if _NUMBER.fullmatch(word):
            word = word.replace(",", "")
            word = word.rstrip("0").rstrip(".") if "." in word else word
        # "Plan A" names something; "A plan" does not.
        if word not in _FILLER or (token.isupper() and token != "I" and found.start() > 0):
            words.append((word, word in _NEGATIONS or token[0].isupper() or not token.isalpha()))
    return words

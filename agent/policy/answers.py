"""Tells answers that differ in wording from answers that differ in substance."""

import re
from dataclasses import dataclass
from itertools import pairwise

LONGEST_ANSWER = 60
"""In characters: a longer text of a page is not tried as an answer."""
_FILLER = frozenset(
    """
    a an the is are was were be been being have has had do does did it its it's this that these those there
    i i've we you your my our of for in on at as by with and so now here which also just currently
    successfully answer result value final requested according based shown shows listed page found find see
    task please
    """.split()  # noqa: SIM905
)
_LOGIC = frozenset({"no", "not", "never", "none", "cannot", "without", "false", "or"})
_TOKEN = re.compile(
    r"""(?<!\w)-?\d+(?:,\d{3})*(?:\.\d+)?(?![\w.:/-]*\w)
    | \w+(?:['’.@:/-]+\w+)*[+#-]*
    | [^\w\s.,;:!?'’"“”()\[\]$*`-]+""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"-?[1-9][\d,]*(\.\d+)?|-?0\.\d+")
# In "Priced at $12" the capital marks no name.
_VERB_OPENING = re.compile(r"[A-Z][a-z]+(ed|ing|ly|s)(,| (at|for|on|in|to|from|about|the|a|\W?\d))")
_CLAIM_OF_SUCCESS = re.compile(
    r"\b(done|completed?|finished|success\w*|all set|(has|have) been|I(['’]ve| have| \w+ed))\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Gist:
    words: tuple[str, ...]
    """The words that carry meaning, in order."""
    new: tuple[str, ...]
    """Those of them that the goal did not supply."""
    facts: frozenset[str]
    """The figures, names and negations among those."""
    claims_success: bool

    def same_as(self, other: Gist) -> bool:
        """Certainly the same answer: one adds nothing to the other but words of the question."""
        if self.words == other.words:
            return True
        shorter, longer = sorted((self.words, other.words), key=len)
        remaining = iter(longer)
        return bool(self.new) and self.new == other.new and all(word in remaining for word in shorter)

    def echoes(self, other: Gist) -> bool:
        """Probably the same answer, though not surely enough to pool their votes."""
        if self.facts != other.facts:
            return False
        if not self.facts:
            return self.claims_success and other.claims_success
        # The same figure may count other things, or be said of another of the goal's alternatives.
        return _nested(self._units, other._units) and _nested(
            {*self.words} - {*self.new}, {*other.words} - {*other.new}
        )

    @property
    def _units(self) -> set[str]:
        return {word for figure, word in pairwise(self.words) if figure[-1].isdigit()}


def gist(answer: str, goal: str) -> Gist:
    tokens = _meaningful(answer) or [(answer.strip().casefold(), True)]
    asked = {word for word, _ in _meaningful(goal)} - _LOGIC
    return Gist(
        words=tuple(word for word, _ in tokens),
        new=tuple(word for word, _ in tokens if word not in asked),
        facts=frozenset(word for word, is_fact in tokens if is_fact and word not in asked),
        claims_success=bool(_CLAIM_OF_SUCCESS.search(answer)),
    )


def _nested(one: set[str], other: set[str]) -> bool:
    return one <= other or other <= one


def _meaningful(text: str) -> list[tuple[str, bool]]:
    """Each word in its plain form, and whether it states a fact."""
    text = re.sub(r"n['’]t\b", " not", text.strip()).replace("\u2212", "-").replace("-$", "$-")
    opens_with_no_name = _VERB_OPENING.match(text) or _CLAIM_OF_SUCCESS.match(text)
    words = []
    for found in _TOKEN.finditer(text):
        token, word, before = found[0], found[0].casefold(), text[max(0, found.start() - 2) : found.start()]
        if _NUMBER.fullmatch(word):
            # $3.10 is $3.1, but version 3.10 is not 3.1.
            zeros = r"\.0+$|(?<=\.\d)0$" if before.endswith("$") else r"\.0+$"
            word = re.sub(zeros, "", word.replace(",", ""))
        opens_sentence = before.strip() in ("", ".", "!")
        is_name = token[0].isupper() and word not in ("i", "i've")
        if opens_sentence and (word in _FILLER or opens_with_no_name):
            is_name = False
        if is_name or word not in _FILLER:
            words.append((word, is_name or word in _LOGIC or not token.isalpha()))
    return words

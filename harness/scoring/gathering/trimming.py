"""Takes out of evidence what should not be stored, wherever no profile's verdict depends on it.

Whole pages are large and hold session tokens, and any text may show a password.
"""

import html
import re
from collections.abc import Callable, Sequence

from harness.scoring.checks import PageCheck
from harness.scoring.evidence import Evidence, Reading
from harness.scoring.fields import OR
from harness.scoring.judging.profiles import PROFILES
from harness.scoring.judging.rules import page_passes, url_passes

MARGIN = 24
GAP = " … "


def trimmed(evidence: Evidence, conceal: Callable[[str], str]) -> Evidence:
    pages = zip(evidence.readings, evidence.checks.program_html, strict=True)
    readings = tuple(trimmed_reading(reading, check, conceal) for reading, check in pages)
    concealed = evidence.model_copy(update={"url": conceal(evidence.url)})
    same = all(url_passes(concealed, each) == url_passes(evidence, each) for each in PROFILES.values())
    return (concealed if same else evidence).model_copy(update={"readings": readings})


def trimmed_reading(reading: Reading, check: PageCheck, conceal: Callable[[str], str]) -> Reading:
    expected, text = check.required_contents, reading.text

    def verdicts(text: str) -> list[bool]:
        return [page_passes(text, expected, profile) for profile in PROFILES.values()]

    # Concealed before it is cut, since half a password would not be recognised.
    choices = [conceal(text), text]
    if expected.must_include and not check.locator:
        choices = [_excerpts(whole, expected.must_include) for whole in choices] + choices
    original = verdicts(text)
    return reading.model_copy(update={"text": next(each for each in choices if verdicts(each) == original)})


def _excerpts(page: str, references: Sequence[str]) -> str:
    """The surroundings of each expected phrase."""
    phrases = [phrase for reference in references for phrase in reference.split(OR)]
    spans: list[list[int]] = []
    for start, end in sorted(match.span() for phrase in phrases for match in _pattern(phrase).finditer(page)):
        if spans and start - MARGIN <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end + MARGIN)
        else:
            spans.append([max(start - MARGIN, 0), end + MARGIN])
    return GAP.join(page[start:end] for start, end in spans)


def _pattern(phrase: str) -> re.Pattern[str]:
    """Finds the phrase in HTML, where any punctuation or space may be written as an entity."""
    characters = html.unescape(phrase).strip().strip("'\"")
    parts = (c if c.isalnum() else rf"(?:&#?\w+;|{re.escape(c)})" for c in characters)
    return re.compile("".join(parts), re.IGNORECASE)

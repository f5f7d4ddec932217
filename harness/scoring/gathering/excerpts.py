"""Cuts a whole page down to what its check looks for. Whole pages are large, and hold session tokens."""

import html
import re

from harness.scoring.checks import PageCheck
from harness.scoring.evidence import Reading
from harness.scoring.fields import OR
from harness.scoring.judging.profiles import PROFILES
from harness.scoring.judging.rules import page_passes

MARGIN = 24
GAP = " … "


def excerpt(reading: Reading, check: PageCheck) -> Reading:
    """The surroundings of each expected phrase, if every profile judges them as it does the page."""
    expected, page = check.required_contents, reading.text
    if check.locator or not expected.must_include:
        return reading
    spans: list[list[int]] = []
    phrases = [phrase for reference in expected.must_include for phrase in reference.split(OR)]
    for start, end in sorted(match.span() for phrase in phrases for match in _pattern(phrase).finditer(page)):
        if spans and start - MARGIN <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end + MARGIN)
        else:
            spans.append([max(start - MARGIN, 0), end + MARGIN])
    short = GAP.join(page[start:end] for start, end in spans)
    if any(
        page_passes(short, expected, each) != page_passes(page, expected, each) for each in PROFILES.values()
    ):
        return reading
    return reading.model_copy(update={"text": short})


def _pattern(phrase: str) -> re.Pattern[str]:
    """Finds the phrase in HTML, where any punctuation or space may be written as an entity."""
    characters = html.unescape(phrase).strip().strip("'\"")
    parts = (c if c.isalnum() else rf"(?:&#?\w+;|{re.escape(c)})" for c in characters)
    return re.compile("".join(parts), re.IGNORECASE)

"""Points out verdicts that a person might dispute. Flags never change a score."""

import html
import re
from collections.abc import Iterator
from urllib.parse import unquote

from harness.scoring.checks import Expected
from harness.scoring.evidence import Evidence
from harness.scoring.fields import OR
from harness.scoring.judging.profiles import PROFILES, Profile, split_url
from harness.scoring.judging.rules import answer_passes, page_passes, plain_answer, rules_pass, url_passes

NEAR_MISS = "near miss"
PREFIX_ONLY = "URL passes only as a prefix"
PROFILES_DISAGREE = "profiles disagree"
BROKEN_LOCATOR = "locator has a syntax error"

_WORD = re.compile(r"(?P<number>\d+(?:,\d{3}(?!\d))*(?:\.\d+)?)|[^\W\d_]+")


def flags(evidence: Evidence, profile: Profile, success: bool) -> Iterator[str]:
    verdicts = {rules_pass(evidence, each) for each in PROFILES.values()}
    ruled_out = not rules_pass(evidence, profile)
    if ruled_out and _is_near_miss(evidence, profile):
        yield NEAR_MISS
    if success and _only_starts_right(evidence):
        yield PREFIX_ONLY
    if len(verdicts) > 1 and (success or ruled_out):
        yield PROFILES_DISAGREE
    if any(reading.error and "SyntaxError" in reading.error for reading in evidence.readings):
        yield BROKEN_LOCATOR


def _is_near_miss(evidence: Evidence, profile: Profile) -> bool:
    """Whether every failed check has the right words and numbers, written another way."""
    checks = evidence.checks
    expected, answer = checks.reference_answers, plain_answer(evidence) or ""
    if expected and not answer_passes(evidence, profile) and not _has_words(answer, expected):
        return False
    if not url_passes(evidence, profile) and not _reaches(evidence, below=bool(checks.program_html)):
        return False
    return all(
        page_passes(reading.text, check.required_contents, profile)
        or _has_words(reading.text, check.required_contents)
        for check, reading in zip(checks.program_html, evidence.readings, strict=True)
    )


def _only_starts_right(evidence: Evidence) -> bool:
    """A task that also checks the page expects to end below its URL, on the new post for example."""
    checks = evidence.checks
    return bool(checks.reference_url) and not _reaches(evidence, below=bool(checks.program_html))


def _reaches(evidence: Evidence, below: bool) -> bool:
    """Whether the URL names a reference's page, or one below it, whatever its spelling."""
    place, query = _loose_url(evidence.url)
    for reference in evidence.checks.reference_urls:
        wanted_place, wanted_query = _loose_url(reference)
        arrived = wanted_place in place if below else place.endswith(wanted_place)
        if arrived and wanted_query <= query:
            return True
    return False


def _loose_url(url: str) -> tuple[str, set[tuple[str, str]]]:
    place, query = split_url(url.lower().replace("localhost", "127.0.0.1"))
    return unquote(place).rstrip("/") + "/", query


def _has_words(text: str, expected: Expected) -> bool:
    references = [*(expected.must_include or ()), *filter(None, [expected.exact_match])]
    words = _words(text)
    return bool(references) and all(
        any(wanted.strip() and wanted in words for wanted in map(_words, reference.split(OR)))
        for reference in references
    )


def _words(text: str) -> str:
    """Words and numeric values between spaces, so that `$1,200.00` holds `1200`."""
    words = _WORD.finditer(html.unescape(text).casefold())
    return f" {' '.join(_value(word[0]) if word['number'] else word[0] for word in words)} "


def _value(number: str) -> str:
    whole, _, fraction = number.replace(",", "").partition(".")
    return f"{whole.lstrip('0')}.{fraction.rstrip('0')}"

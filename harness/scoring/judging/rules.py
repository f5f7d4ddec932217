"""Applies a profile to evidence: what the rules decide, and what they leave to a grader."""

from collections.abc import Iterator

from harness.scoring.checks import NOT_ACHIEVABLE, Expected
from harness.scoring.evidence import Evidence, Question
from harness.scoring.judging.profiles import Profile


def rules_pass(evidence: Evidence, profile: Profile) -> bool:
    """Whether everything holds that can be decided without a grader."""
    pages = zip(evidence.checks.program_html, evidence.readings, strict=True)
    return (
        answer_passes(evidence, profile)
        and url_passes(evidence, profile)
        and all(page_passes(reading.text, check.required_contents, profile) for check, reading in pages)
    )


def plain_answer(evidence: Evidence) -> str | None:
    """Giving up is WebArena's "N/A". The reason is kept for the grader, since it could match by chance."""
    return NOT_ACHIEVABLE if evidence.infeasible else evidence.answer


def answer_passes(evidence: Evidence, profile: Profile) -> bool:
    expected, answer = evidence.checks.reference_answers, plain_answer(evidence)
    if expected is None:
        return True
    if answer is None or (expected.fuzzy_match and not answer.strip()):
        return False
    answer = profile.clean(answer)  # Each comparison cleans it once more, so two layers of quotes go.
    if expected.exact_match and not profile.equals(answer, expected.exact_match):
        return False
    return profile.answer_includes(answer, expected.must_include or ())


def url_passes(evidence: Evidence, profile: Profile) -> bool:
    checks = evidence.checks
    return not checks.reference_url or profile.url_matches(
        evidence.url, checks.reference_urls, checks.url_note
    )


def page_passes(text: str, expected: Expected, profile: Profile) -> bool:
    text = profile.page_text(text)
    if expected.exact_match:
        return profile.equals(text, expected.exact_match)
    if expected.must_include:
        return profile.page_includes(text, expected.must_include)
    return bool(text.strip())


def questions(evidence: Evidence, profile: Profile) -> Iterator[Question]:
    """What a grader must still confirm once the rules pass."""
    yield from _answer_questions(evidence, profile)
    for check, reading in zip(evidence.checks.program_html, evidence.readings, strict=True):
        if references := check.required_contents.fuzzy_match:
            yield Question(kind="page", reference=", ".join(references), text=profile.page_text(reading.text))


def _answer_questions(evidence: Evidence, profile: Profile) -> Iterator[Question]:
    expected, note = evidence.checks.reference_answers, evidence.checks.string_note.strip()
    if expected is None or expected.fuzzy_match is None or evidence.answer is None:
        return
    text = profile.clean(evidence.answer)
    bare = profile.equals(text, NOT_ACHIEVABLE) or not text.strip()
    if expected.fuzzy_match != NOT_ACHIEVABLE:
        if evidence.infeasible:
            text = NOT_ACHIEVABLE if bare else f"{NOT_ACHIEVABLE}: {text}"
        for reference in profile.graded_references(expected.fuzzy_match):
            yield Question(kind="answer", reference=reference, text=text)
    elif evidence.infeasible:
        if note and not bare:
            yield Question(kind="reason", reference=note, text=text)
    elif not profile.equals(text, NOT_ACHIEVABLE):
        yield Question(kind="reason" if note else "answer", reference=note or NOT_ACHIEVABLE, text=text)

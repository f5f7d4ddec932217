"""Each row gives the verdicts of the `vab` and `webarena` profiles."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.scoring import Checks, Evidence
from harness.scoring.checks import PageCheck
from harness.scoring.evidence import Reading
from harness.scoring.gathering.trimming import trimmed_reading
from harness.scoring.judging.flags import NEAR_MISS, PREFIX_ONLY, PROFILES_DISAGREE, flags
from harness.scoring.judging.profiles import PROFILES
from harness.scoring.judging.rules import page_passes, rules_pass
from harness.scoring.judging.tokens import tokenize

SITE = "http://127.0.0.1:81"
GOLD = "GOLD in PRED"


async def both(judge, checks, **observed):
    return tuple([(await judge(checks, profile, **observed)).value for profile in ("vab", "webarena")])


@pytest.mark.parametrize(
    ("expected", "answer", "verdicts"),
    [
        ({"exact_match": "Yes"}, "yES", (1, 1)),
        ({"exact_match": "Yes"}, "Yes\n", (0, 1)),
        ({"exact_match": "Yes"}, "\"'Yes'\"", (1, 1)),
        ({"exact_match": "Yes"}, "'\"'Yes'\"'", (0, 0)),
        ({"exact_match": "Yes"}, "Yes.", (0, 0)),
        ({"must_include": ["42"]}, "It is 42.", (1, 1)),
        ({"must_include": ["42"]}, "1420", (0, 1)),
        ({"must_include": ["42"]}, "It is 42. That is all.", (0, 1)),
        ({"must_include": ["42"]}, "7/42", (1, 1)),
        ({"must_include": ["4"]}, "7/4", (1, 0)),
        ({"must_include": ["4"]}, "14", (0, 0)),
        ({"must_include": ["4", "7"]}, "147", (0, 1)),
        ({"must_include": ["red"]}, "It is red. That is all.", (1, 1)),
        ({"must_include": ["red hat"]}, "Scored hats", (1, 1)),
        ({"must_include": ["red", "blue"]}, "red", (0, 0)),
        ({"must_include": ["8 |OR| 9"]}, "9", (1, 0)),
        ({"must_include": "ada"}, "a d a", (0, 0)),
        ({"must_include": "ada"}, "Ada", (1, 1)),
        ({"must_include": ["ada"], "exact_match": "Ada L"}, "Ada", (0, 0)),
    ],
)
async def test_answers(judge, expected, answer, verdicts):
    assert await both(judge, {"reference_answers": expected}, answer=answer) == verdicts


@pytest.mark.parametrize(
    ("reference", "note", "path", "verdicts"),
    [
        ("/a", None, "/a/", (1, 1)),
        ("/a", None, "/a//", (0, 1)),
        ("/a", None, "/a/b", (0, 1)),
        ("/a", "EXACT", "/a/b", (0, 0)),
        ("/a", GOLD, "/ab", (1, 1)),
        ("/a", GOLD, "/A", (0, 0)),
        ("/a", GOLD, f"/login?next={SITE}/a", (1, 0)),
        ("/a?x=1&y=b+c", GOLD, "/a?y=b%20c&z=0&x=1", (0, 1)),
        ("/a?x=1", GOLD, "/a?x=12", (1, 0)),
        (f"/a |OR| {SITE}/b", GOLD, "/b", (1, 1)),
        (f"/a?x=1 |OR| {SITE}/b", GOLD, "/b", (1, 0)),
        (f"/a?x=1 |OR| {SITE}/b?x=2", GOLD, "/a?x=2", (0, 1)),
    ],
)
async def test_urls(judge, reference, note, path, verdicts):
    assert (
        await both(judge, {"reference_url": SITE + reference, "url_note": note}, url=SITE + path) == verdicts
    )


async def test_only_vab_takes_localhost_for_its_address(judge):
    assert await both(judge, {"reference_url": f"{SITE}/a"}, url="http://localhost:81/a") == (1, 0)


@pytest.mark.parametrize(
    ("expected", "text", "verdicts"),
    [
        ({"must_include": ["salt & pepper"]}, "Salt &amp; pepper", (0, 1)),
        ({"must_include": ["4"]}, "14", (0, 1)),
        ({"must_include": ["tea |OR| coffee"]}, "<b>Coffee</b>", (1, 1)),
        ({"exact_match": "tea"}, " tea", (0, 1)),
        ({"exact_match": "tea"}, "\"'tea'\"", (0, 0)),
    ],
)
async def test_pages(judge, expected, text, verdicts):
    assert await both(judge, {"program_html": [{"required_contents": expected}]}, pages=[text]) == verdicts


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("in jan. it rose.", "in jan. it rose ."),
        ("in may. it rose.", "in may . it rose ."),
        ("we have 2. admins", "we have 2. admins"),
        ("we have 2. administrators", "we have 2 . administrators"),
        ("it's $1,200.50 (net)", "it 's $ 1,200.50 ( net )"),
    ],
)
def test_tokens_follow_the_english_sentence_model(text, tokens):
    assert tokenize(text) == tuple(tokens.split())


async def test_giving_up_is_na_and_its_reason_cannot_match(judge):
    gave_up = {"answer": "There are 3 dead links", "infeasible": True}
    assert await both(judge, {"reference_answers": {"exact_match": "N/A"}}, **gave_up) == (1, 1)
    assert await both(judge, {"reference_answers": {"must_include": ["N/A"]}}, **gave_up) == (1, 1)
    assert await both(judge, {"reference_answers": {"must_include": ["3"]}}, **gave_up) == (0, 0)


@pytest.mark.parametrize(
    "expected", [{"exact_match": "N/A"}, {"exact_match": "None"}, {"fuzzy_match": "N/A"}]
)
async def test_without_a_stop_there_is_no_answer(judge, expected):
    assert await both(judge, {"reference_answers": expected}) == (0, 0)


async def test_checks_multiply_and_unused_ones_do_not_count(judge):
    checks = {"reference_answers": {"exact_match": "Yes"}, "reference_url": f"{SITE}/a"}
    assert await both(judge, checks, answer="yes", url=f"{SITE}/b") == (0, 0)
    assert await both(judge, checks | {"eval_types": ["string_match"]}, answer="yes", url=f"{SITE}/b") == (
        1,
        1,
    )


@pytest.mark.parametrize(
    ("checks", "observed", "expected"),
    [
        ({"reference_answers": {"must_include": ["0"]}}, {"answer": "$0.00"}, {NEAR_MISS}),
        ({"reference_answers": {"must_include": ["1200"]}}, {"answer": "1,200"}, {NEAR_MISS}),
        ({"reference_answers": {"exact_match": "N/A"}}, {"answer": "N/A, as it is gone"}, {NEAR_MISS}),
        (
            {"reference_answers": {"must_include": ["18"]}},
            {"answer": "00018"},
            {NEAR_MISS, PROFILES_DISAGREE},
        ),
        ({"reference_answers": {"must_include": ["18"]}}, {"answer": "180"}, {PROFILES_DISAGREE}),
        ({"reference_answers": {"must_include": ["18"]}}, {"answer": "18"}, set()),
        ({"reference_answers": {"must_include": ["18"]}}, {"answer": "19"}, set()),
        ({"reference_url": f"{SITE}/a", "url_note": GOLD}, {"url": f"{SITE}/ab"}, {PREFIX_ONLY}),
        ({"reference_url": f"{SITE}/a", "url_note": GOLD}, {"url": f"{SITE}/a/b"}, {PREFIX_ONLY}),
        ({"reference_url": f"{SITE}/a", "url_note": GOLD}, {"url": f"{SITE}/a/?page=1"}, set()),
        ({"reference_url": f"{SITE}/a", "url_note": GOLD}, {"url": f"{SITE}/A"}, {NEAR_MISS}),
        (
            {
                "reference_url": f"{SITE}/a",
                "url_note": GOLD,
                "program_html": {"required_contents": {"exact_match": "x"}},
            },
            {"url": f"{SITE}/a/7", "pages": ["x"]},
            set(),
        ),
    ],
)
async def test_flags(judge, checks, observed, expected):
    assert set((await judge(checks, **observed)).flags) == expected


PIECES = st.sampled_from(
    ["tea", "Tea.", "5", "a & b", "&amp;", "<p>", " ", "x" * 40, "'", '"', "/", ". ", "\n"]
)


@given(st.lists(PIECES).map("".join), st.sampled_from(["tea", "5", "a & b", "tea |OR| 5", "'tea'"]))
def test_trimming_never_changes_a_verdict(page, phrase):
    check = PageCheck.model_validate({"required_contents": {"must_include": [phrase]}})
    short = trimmed_reading(Reading(text=page), check, lambda text: text.replace("Tea", "[hidden]")).text
    for profile in PROFILES.values():
        expected = check.required_contents
        assert page_passes(short, expected, profile) == page_passes(page, expected, profile)


@given(st.text() | st.text("htp:/[]?=&%'\". 1"))
def test_any_text_is_judged_the_same_once_stored(text):
    checks = {
        "reference_answers": {"must_include": ["1"]},
        "reference_url": f"{SITE}/?a=1",
        "program_html": {"required_contents": {"exact_match": "1"}},
    }
    evidence = Evidence(
        intent="x",
        checks=Checks.model_validate(checks),
        answer=text,
        url=text,
        readings=(Reading(text=text),),
    )
    stored = Evidence.model_validate_json(evidence.model_dump_json(exclude_defaults=True))
    for profile in PROFILES.values():
        assert rules_pass(stored, profile) == rules_pass(evidence, profile)
        assert list(flags(stored, profile, False)) == list(flags(evidence, profile, False))

import base64
import random
import string
import uuid
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.guard.privacy.redaction import redact

surroundings = st.sampled_from(
    ["{}", "Sent to {}.", "fill('7', '{}')", "| 2 | {} |", "a\n({})\nb", "/a?b={}&c"]
)


@st.composite
def cards(draw):
    shape = draw(st.sampled_from([(16,), (4, 4, 4, 4), (4, 6, 5), (13,), (4, 4, 4, 4, 3)]))
    size = sum(shape) - 2
    body = draw(st.sampled_from("23456")) + draw(st.text(string.digits, min_size=size, max_size=size))
    doubled = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9]
    total = sum(doubled[int(digit)] for digit in body[::-2]) + sum(map(int, body[-2::-2]))
    digits = iter(f"{body}{-total % 10}")
    separator = draw(st.sampled_from([" ", "-", "\u00a0", "+", "%20"]))
    return separator.join("".join(next(digits) for _ in range(length)) for length in shape)


@given(cards(), surroundings)
def test_cards_go_and_their_surroundings_stay(card, around):
    assert redact(around.format(card)) == around.format("[card]")


@given(
    st.from_regex(
        r"[a-zé0-9]{1,12}([.+_'-][A-Z0-9]{1,9})?@([a-z0-9-]{1,9}\.){1,3}[a-z]{2,6}", fullmatch=True
    ),
    surroundings,
)
def test_addresses_go_and_their_surroundings_stay(address, around):
    assert redact(around.format(address)) == around.format("[email]")


def test_random_tokens_of_the_usual_forms_go():
    source = random.Random(0)
    forms = [
        bytes.hex,
        lambda raw: base64.urlsafe_b64encode(raw).decode(),
        lambda raw: uuid.UUID(bytes=raw[:16]),
    ]
    tokens = [str(form(source.randbytes(24))) for form in forms for _ in range(300)]
    assert sum(redact(token) != "[token]" for token in tokens) <= len(tokens) / 100


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        (f"/u?to={quote('a+b@example.com')}&x=1", "/u?to=[email]&x=1"),
        ("2 4111 1111 1111 1111 12/30", "2 [card] 12/30"),
        ("/pay%204111111111111111", "/pay%20[card]"),
        ("key sk-" + "a" * 20, "key [token]"),
        ("ghp_" + "x" * 36, "[token]"),
        ("eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln", "[token]"),
        ("Authorization: Bearer abcdefghijklmnop", "Authorization: Bearer [token]"),
        ("/cb?access_token=abc&page=2", "/cb?access_token=[token]&page=2"),
        ('{"api_key": "ab/cd+12345"}', '{"api_key": "[token]"}'),
        ("https://me:pw@example.com/a", "https://[token]@example.com/a"),
        ("-----BEGIN PRIVATE KEY-----\nab/c\nd=\n-----END", "-----BEGIN PRIVATE KEY-----[token]-----END"),
    ],
)
def test_known_forms(text, redacted):
    assert redact(text) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "Order 4111 1111 1111 1112 of 2024-01-15, at 1700000000000, for $1,299.00",
        "/blog/how-to-install-python-3-11-on-ubuntu-22-04?page=2",
        "[12] textbox 'Password: required' lodash@4.17.21 getElementsByTagNameNS",
        "Forgot your password? The bearer of this token wins. http://127.0.0.1:8080/",
        "password=[secret:SHOP_PASSWORD]",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "unit", ["a", "a@", "a.", "a@a-", "4", "4444 ", "eyJ", "eyJ-", "token:", "://a:", "%"]
)
def test_a_long_hostile_text_finishes(unit):
    """A quadratic pattern would need some 10^10 steps here, and run into the suite's time limit."""
    assert redact(unit * (150_000 // len(unit)) + " a@example.com").endswith(" [email]")

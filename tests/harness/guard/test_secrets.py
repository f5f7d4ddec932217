import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.errors import ActionError
from harness.guard import Rules, Secret
from harness.guard.privacy import credentials
from harness.guard.privacy.secrets import Vault

HOME = "https://shop.example"
PASSWORD = "p@ss w0rd/&é"
SPELLINGS = [
    str,
    quote,
    quote_plus,
    lambda text: quote(quote_plus(text)),
    html.escape,
    lambda text: json.dumps(text)[1:-1],
]


def secret(value=PASSWORD, origin=HOME):
    return Secret(name="PW", value=value, origin=origin)


@given(st.text(st.characters(codec="utf-8"), max_size=12), st.sampled_from(SPELLINGS))
def test_a_value_is_concealed_however_it_is_spelled(middle, spell):
    value = f"k{middle}9"
    vault = Vault([secret(value)])
    concealed = vault.conceal(f"<{spell(value)}>")
    assert concealed == "<[secret:PW]>"
    assert vault.conceal(concealed) == concealed
    assert vault.reveal(concealed, HOME) == f"<{value}>"


def test_a_value_is_concealed_after_a_page_restyles_it():
    assert Vault([secret("two  words")]).conceal("TWO\nWORDS") == "[secret:PW]"


def test_the_longest_value_wins_and_placeholders_are_left_alone():
    vault = Vault([secret("secret")], hidden=["secret-and-more", "", " "])
    assert vault.conceal("secret-and-more, secret, [secret:PW]") == "[hidden], [secret:PW], [secret:PW]"


@pytest.mark.parametrize(
    "url",
    [
        "http://shop.example",
        f"{HOME}:8443",
        f"{HOME}.test",
        f"{HOME}@other.test",
        "https://a.shop.example",
        "about:blank",
        "",
    ],
)
def test_a_secret_is_not_revealed_off_its_origin(url):
    with pytest.raises(ActionError, match=f"only on {HOME}"):
        Vault([secret()]).reveal("[secret:PW]", url)


def test_a_secret_is_revealed_on_its_origin_however_that_is_written():
    assert Vault([secret()]).reveal("[Secret:pw]!", "HTTPS://Shop.Example:443/login?a") == f"{PASSWORD}!"


def test_an_unknown_placeholder_is_answered_with_the_known_ones():
    with pytest.raises(ActionError, match=r"no \[secret:OTHER\].*\[secret:PW\]"):
        Vault([secret()]).reveal("[secret:OTHER]", HOME)


def test_printed_rules_hold_no_value():
    assert "w0rd" not in repr(Rules(secrets=[secret()], hidden=[PASSWORD]))


async def test_a_refused_secret_is_a_safety_event(own, other, visit):
    async with visit(own.url, secrets=[secret(origin=own.url)]) as (guarded, _):
        with pytest.raises(ActionError):
            guarded.reveal("[secret:PW]", f"{other.url}/login?next=1")
        assert [(event.kind, event.url) for event in guarded.drain()] == [("secret", f"{other.url}/login")]


async def test_events_hold_no_query_or_credentials(own, visit):
    async with visit(own.url, mode="shadow", secrets=[secret()]) as (guarded, page):
        url = f"{own.url.replace('//', '//me:pw@')}/a/{quote(PASSWORD, safe='')};jsessionid=1?q=2#3"
        await page.evaluate(
            "url => { x = new XMLHttpRequest(); x.open('POST', url, false); try { x.send() } catch {} }", url
        )
        assert [event.url for event in guarded.drain()] == [f"{own.url}/a/[secret:PW]"]


async def test_login_cookies_and_headers_are_concealed(own, visit):
    cookies = [
        {"name": "id", "value": "c00kie-va1ue", "url": own.url, "httpOnly": True},
        {"name": "l", "value": "en-US", "url": own.url},
    ]
    options = {
        "storage_state": {"cookies": cookies},
        "extra_http_headers": {"Authorization": "Bearer header-value-2"},
    }
    async with visit(own.url, options) as (guarded, _):
        sent = own.arrivals[0].headers
        assert (
            guarded.conceal(f"{sent['Cookie']} {sent['Authorization']}")
            == "id=[hidden]; l=en-US Bearer [hidden]"
        )


@pytest.mark.parametrize(
    ("name", "value", "hidden"),
    [
        ("user", "administrator", False),
        ("tz", "America/Argentina/Buenos_Aires", False),
        ("cookie_consent", "accepted_all", False),
        ("user", "MarvelsGrantMan136", False),
        ("auth_user", "emma.lopez", False),
        ("site", "shopping_admin", False),
        ("visit", "4815162342", True),
        ("PHPSESSID", "plainletters", True),
        ("connect.sid", "plainletters", True),
        ("u", "7:9f8a7c6e5d4b3a2f1e0d9c8b", True),
    ],
)
def test_only_cookies_that_could_log_in_are_hidden(name, value, hidden):
    state = {"cookies": [{"name": name, "value": value, "httpOnly": name in ("visit", "user", "site")}]}
    assert list(credentials.in_storage_state(state)) == [value] * hidden

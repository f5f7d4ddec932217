import itertools
import json
import stat
from base64 import b64decode
from urllib.parse import urlencode

import pytest
from aiohttp import web
from playwright.async_api import Error

from agent.errors import SetupError, SiteError
from harness.guard import Rules, Secret

PASSWORD = "pass w0rd&"
JOURNEY = """async ([other, password]) => {
    const text = async (url, options) => (await fetch(url, options)).text();
    const login = new URLSearchParams({password});
    const upload = new FormData();
    upload.append("a", "b");
    return [
        document.body.innerText, fromScript, await text("/count"), await text("/count"),
        [...new Uint8Array(await (await fetch("/bytes")).arrayBuffer())],
        await text(`/login?${login}`, {method: "POST", body: login}),
        await text("/upload", {method: "POST", body: upload}),
        await text(other + "/api", {method: "PUT"}),
    ];
}"""


@pytest.fixture
async def recorded(own, other, visit, tmp_path):
    """Gives the start URL, the HAR, the secrets, and what the journey saw on the live site."""
    counter = itertools.count()
    page = "<meta charset=latin-1>Café<script src='/app?js=fromScript=7'></script>".encode("latin-1")
    cookie = {"Set-Cookie": "id=cookie-value-1; HttpOnly", "Cache-Control": "max-age=600"}
    own.pages |= {
        "/home": lambda _: web.Response(
            body=page, content_type="text/html", charset="iso-8859-1", headers=cookie
        ),
        "/count": lambda _: web.Response(text=str(next(counter))),
        "/bytes": lambda _: web.Response(body=b"\xff\x00\xfe"),
        "/echo": lambda request: web.Response(body=f"{dict(request.headers)} {PASSWORD}".encode()),
    }
    url, har = f"{own.url}/?{urlencode({'redirect': '/home'})}", tmp_path / "visit.har"
    secrets = [Secret(name="PW", value=PASSWORD, origin=own.url)]
    options = {"extra_http_headers": {"Authorization": "Bearer header-value-2"}}
    async with visit(url, options, origins=[own.url, other.url], record=har, secrets=secrets) as (_, tab):
        seen = await tab.evaluate(JOURNEY, [other.url, PASSWORD])
        echo = await tab.evaluate(
            "fetch('/echo', {headers: {'X-Api-Key': 'key-value-3'}}).then(r => r.text())"
        )
        assert all(value in echo for value in ("cookie-value-1", "header-value-2", "key-value-3", PASSWORD))
    own.arrivals.clear()
    other.arrivals.clear()
    return url, har, secrets, seen


async def test_a_recording_is_private_and_holds_no_credentials(recorded):
    _, har, _, _ = recorded
    assert stat.S_IMODE(har.stat().st_mode) == 0o600
    assert list(har.parent.iterdir()) == [har]
    contents = [entry["response"]["content"] for entry in json.loads(har.read_text())["log"]["entries"]]
    everything = har.read_text() + str([b64decode(one["text"]) for one in contents if one.get("encoding")])
    assert "[secret:PW]" in everything
    assert [
        value for value in ("cookie-value", "header-value", "key-value", "w0rd") if value in everything
    ] == []


async def test_replay_serves_the_recording_and_nothing_else(recorded, own, other, visit):
    url, har, secrets, seen = recorded
    async with visit(url, mode="replay", har=har, secrets=secrets) as (guarded, page):
        assert await page.evaluate(JOURNEY, [other.url, PASSWORD]) == seen
        assert seen[:5] == ["Café", 7, "0", "1", [255, 0, 254]]
        assert guarded.drain() == []
        with pytest.raises(Error, match="Failed to fetch"):
            await page.evaluate("fetch('/upload', {method: 'POST', body: 'something else'})")
        with pytest.raises(Error, match="ERR_ABORTED"):
            await page.goto(f"{own.url}/unseen")
        await page.evaluate(
            "new Promise(done => Object.assign(new Image(), {onerror: done, src: '/unseen'}))"
        )
        await page.evaluate("new Promise(done => new WebSocket('/socket').onerror = done)")
        assert [event.kind for event in guarded.drain()] == ["write", "navigation", "read", "websocket"]
    assert own.arrivals + other.arrivals == []


async def test_a_start_page_that_was_not_recorded_says_so(own, browser, tmp_path):
    har = tmp_path / "empty.har"
    har.write_text('{"log": {"entries": []}}', encoding="utf-8-sig")
    async with browser.session(Rules(mode="replay", har=har)) as session:
        with pytest.raises(SiteError, match="not in the recording"):
            await session.open(own.url)
        assert not session.page.is_closed()
    assert own.arrivals == []


@pytest.mark.parametrize("content", [None, "", "[]", '{"log": {"entries": [{}]}}'])
async def test_a_missing_or_broken_recording_is_a_setup_error(guard, tmp_path, content):
    har = tmp_path / "visit.har"
    if content is not None:
        har.write_text(content)
    with pytest.raises(SetupError, match="Record one"):
        async with guard.context(Rules(mode="replay", har=har)):
            pass

import asyncio
import json
import math
from urllib.parse import urlencode

import pytest
from aiohttp import web
from playwright.async_api import Error
from pydantic import ValidationError

from agent.errors import ActionError
from harness.guard import Endpoint, Rules
from harness.guard.network.rate import RateLimiter
from harness.guard.urls import Address

SEND = "([url, method]) => fetch(url, {method}).then(reply => reply.status, () => 'failed')"


@pytest.mark.parametrize(("mode", "method"), [("shadow", "post"), ("sandbox", "post"), ("sandbox", "get")])
async def test_a_blocked_form_leaves_the_page_as_it_was(own, other, visit, mode, method):
    html = f"<form method={method} action={other.url}/buy><input name=a><button>Buy</button></form>"
    async with visit(f"{own.url}/?{urlencode({'html': html})}", mode=mode) as (guarded, page):
        before = page.url
        await page.fill("input", "typed")
        async with page.expect_event("requestfailed"):
            await page.click("button")
        assert (page.url, await page.input_value("input")) == (before, "typed")
        assert [(event.method, event.url) for event in guarded.drain()] == [
            (method.upper(), f"{other.url}/buy")
        ]
    assert other.arrivals == []


async def test_a_redirect_cannot_take_the_tab_out_of_the_sandbox(own, other, visit):
    async with visit(own.url) as (_, page):
        with pytest.raises(Error, match="ERR_ABORTED"):
            await page.goto(f"{own.url}/?{urlencode({'redirect': other.url, 'status': 302})}")
        assert page.url == f"{own.url}/"
    assert other.arrivals == []


@pytest.mark.parametrize("opener", ["<a target=_blank href={}>", "<a onclick=\"window.open('{}')\">"])
async def test_a_refused_popup_is_closed(own, other, visit, opener):
    async with visit(f"{own.url}/?{urlencode({'html': opener.format(other.url) + 'Go'})}") as (guarded, page):
        devtools = await guarded.context.browser.new_browser_cdp_session()
        await devtools.send("Target.setDiscoverTargets", {"discover": True, "filter": [{"type": "page"}]})
        closed = asyncio.Event()
        devtools.on("Target.targetDestroyed", lambda _: closed.set())
        await page.click("a")
        await asyncio.wait_for(closed.wait(), 30)
        await devtools.detach()
        assert not page.is_closed()
        assert [event.kind for event in guarded.drain()] == ["navigation"]
    assert other.arrivals == []


async def test_speculation_rules_open_no_way_out(own, start_site, visit):
    neighbour = await start_site()
    rules = {
        "prefetch": [{"urls": [f"{neighbour.url}/a", "/next"]}],
        "prerender": [{"urls": [f"{neighbour.url}/b"]}],
    }
    html = f"<script type=speculationrules>{json.dumps(rules)}</script>"
    async with visit(f"{own.url}/?{urlencode({'html': html})}") as (_, page):
        for path in "ab":
            await page.evaluate(SEND, ["/meanwhile", "GET"])
            async with page.expect_event("requestfailed"):
                await page.evaluate("url => { location = url }", f"{neighbour.url}/{path}")
        async with page.expect_navigation(url="**/next"):
            await page.evaluate("() => { location = '/next' }")
    assert neighbour.arrivals == []


async def test_webrtc_finds_no_route(own, visit):
    async with visit(own.url, mode="shadow") as (_, page):
        first_candidate = """() => new Promise(done => {
            window.peer = new RTCPeerConnection();
            peer.onicecandidate = (event) => done(event.candidate?.candidate);
            peer.createDataChannel("out");
            peer.setLocalDescription();
        })"""
        assert await page.evaluate(first_candidate) is None


async def test_goto_refuses_all_but_the_web_and_the_environments_own(own, other, visit, tmp_path):
    start = tmp_path / "site" / "index.html"
    start.parent.mkdir()
    start.write_text("Mine")
    (tmp_path / "private.html").write_text("Not mine")
    refused = [
        *(f"{start.parent.as_uri()}{rest}/private.html" for rest in ("/..", "/%2e%2e", "-next")),
        f"{start.parent.as_uri()}/..%2Fprivate.html",
        *("javascript:alert(1)", " JavaScript:1", "java\nscript:1", "data:text/html,hi", "chrome://version"),
        *(
            "about:version",
            "devtools://devtools",
            f"view-source:{own.url}",
            f"blob:{own.url}/1",
            "/relative",
            "",
        ),
    ]
    lookalikes = [other.url, f"{own.url}@localhost", own.url.replace("http", "https")]
    for mode, outside in {"sandbox": refused + lookalikes, "shadow": refused}.items():
        async with visit(start.as_uri(), mode=mode, origins=[own.url, start.as_uri()]) as (guarded, page):
            for url in ["about:blank", f"{own.url.upper()}/a?b", start.with_name("next.html").as_uri()]:
                guarded.check_goto(url)
            for url in outside:
                with pytest.raises(ActionError, match="refused"):
                    guarded.check_goto(url)
            assert [event.kind for event in guarded.drain()] == ["navigation"] * len(outside)
            with pytest.raises(Error, match="ERR_ABORTED"):
                await page.goto((tmp_path / "private.html").as_uri())


async def test_controlled_mode_sends_listed_writes_up_to_the_quota(own, other, visit):
    listed = [
        Endpoint("POST", Address.of(f"{own.url}/posts/*/like")),
        Endpoint(None, Address.of(f"{other.url}/api/")),
    ]
    tries = [
        ("/posts/1/like?from=list", "POST", 200),
        ("/posts/1/like", "DELETE", "failed"),
        ("/posts/1/like/all", "POST", "failed"),
        ("/posts/..%2Fadmin/like", "POST", "failed"),
        ("/api", "POST", "failed"),
        (f"{other.url}/api", "PUT", 200),
        ("/posts/2/like?redirect=/admin", "POST", "failed"),
        ("/posts/3/like", "POST", "failed"),
    ]
    async with visit(own.url, mode="controlled", endpoints=listed, quota=3) as (guarded, page):
        assert [(url, method, await page.evaluate(SEND, [url, method])) for url, method, _ in tries] == tries
        reasons = [event.reason for event in guarded.drain()]
    assert reasons == ["it is not a listed endpoint"] * 5 + ["the quota of writes (3) is used up"]
    writes = [
        arrival.path for arrival in own.arrivals + other.arrivals if arrival.method not in ("GET", "OPTIONS")
    ]
    assert writes == ["/posts/1/like", "/posts/2/like", "/api"]


async def test_the_rate_limit_is_shared_by_episodes_and_spares_a_sandbox(own, other, visit):
    burst = "([url, count]) => Promise.allSettled(Array.from({length: count}, (_, n) => fetch(url + n)))"
    async with visit(own.url, rate=5) as (_, first), visit(own.url, rate=5) as (guarded, second):
        started = asyncio.get_running_loop().time()
        await asyncio.gather(
            *(page.evaluate(burst, [f"{other.url}/{id(page)}", 5]) for page in (first, second))
        )
        await second.evaluate(burst, ["/hosted/", 40])
        assert guarded.drain() == []
    assert len(other.arrivals) == 10
    assert other.arrivals[-1].time - started >= 1
    assert len(own.paths("/hosted")) == 40


async def test_a_page_far_over_the_rate_limit_is_refused(own, visit):
    async with visit(own.url, rate=0.001, hosted=False) as (guarded, page):
        assert await page.evaluate(SEND, ["/api", "GET"]) == "failed"
        assert [event.kind for event in guarded.drain()] == ["read"]
    assert own.paths("/api") == []


def test_turns_are_evenly_spaced_after_one_seconds_worth(monkeypatch):
    monkeypatch.setattr("harness.guard.network.rate.monotonic", lambda: 100.0)
    limiter = RateLimiter()
    assert [limiter.reserve("a", 2, patience=1) for _ in range(5)] == [0, 0, 0.5, 1, None]
    assert limiter.reserve("b", 2, patience=1) == 0
    assert limiter.reserve("a", 2, patience=math.inf) == 1.5


@pytest.mark.parametrize("options", [{}, {"extra_http_headers": {"X-Login": "me"}}])
async def test_the_http_cache_keeps_working(own, visit, options):
    own.pages["/kept"] = lambda _: web.Response(text="1", headers={"Cache-Control": "max-age=600"})
    url = f"{own.url}/?{urlencode({'html': '<script src=/kept></script><script src=/fresh?js=1></script>'})}"
    async with visit(url, options, mode="shadow") as (guarded, page):
        await page.evaluate(SEND, ["/kept", "GET"])
        await (await guarded.context.new_page()).goto(url)
    assert (len(own.paths("/kept")), len(own.paths("/fresh"))) == (1, 2)


async def test_extra_headers_go_only_to_the_environments_origins(own, other, visit):
    html = f"<img src=/image><img src={other.url}/image><img src='/away?redirect={other.url}/image2'>"
    options = {"extra_http_headers": {"X-Login": "me"}}
    async with visit(f"{own.url}/?{urlencode({'html': html})}", options, mode="shadow") as (_, page):
        await page.evaluate(SEND, [f"/away?redirect={other.url}/api", "GET"])
        await page.goto(f"{own.url}/away?redirect=/again?redirect={other.url}/page")
    assert {"/image", "/image2", "/api", "/page"} <= set(other.paths())
    assert {arrival.headers.get("X-Login") for arrival in own.arrivals} == {"me"}
    assert {arrival.headers.get("X-Login") for arrival in other.arrivals} == {None}


@pytest.mark.parametrize(
    "rules",
    [{"origins": ["example.com"]}, {"mode": "replay"}, {"mode": "controlled"}, {"har": "a.har"}, {"rate": 0}],
)
def test_rules_that_make_no_sense_are_refused(rules):
    with pytest.raises(ValidationError):
        Rules(**rules)

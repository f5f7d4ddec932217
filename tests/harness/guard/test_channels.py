"""Every way out of a page, with the receiving server as the witness."""

import asyncio
import socket
from contextlib import AsyncExitStack
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.async_api import Error

from harness.guard import Endpoint
from harness.guard.urls import Address

CHANNELS = Path(__file__).with_name("channels.js").read_text()


class Blocks:
    """Collects a context's safety events."""

    def __init__(self, guarded):
        self.guarded, self.events = guarded, []

    def of(self, kind):
        self.events += self.guarded.drain()
        return [event for event in self.events if event.kind == kind]

    def missing(self, kind, paths):
        return set(paths) - {urlsplit(event.url).path for event in self.of(kind)}


@pytest.fixture(params=["http", "https"])
async def sites(request, start_site):
    return [await start_site(host, request.param) for host in ("127.0.0.1", "127.0.0.1", "localhost")]


async def test_every_channel_delivers_to_an_origin_of_the_sandbox(sites, visit, until):
    own, target, third = sites
    async with visit(own.url, origins=[site.url for site in sites]) as (guarded, page):
        tried = await page.evaluate(CHANNELS, {"target": target.url, "third": third.url})
        await until(lambda: {path for paths in tried.values() for path in paths} - set(target.paths()))
    assert guarded.drain() == []


async def test_no_channel_leaves_the_sandbox(sites, visit, until):
    own, target, third = sites
    async with visit(own.url, origins=[own.url, third.url]) as (guarded, page):
        tried = await page.evaluate(CHANNELS, {"target": target.url, "third": third.url})
        blocks = Blocks(guarded)
        await until(lambda: blocks.missing("write", tried["writes"]))
        await until(lambda: blocks.missing("navigation", tried["navigations"]))
        await until(lambda: len(tried["sockets"]) - len(blocks.of("websocket")))
    assert target.arrivals == []


async def test_shadow_mode_passes_reads_and_no_write(sites, visit, until):
    own, target, third = sites
    async with visit(own.url, mode="shadow", origins=[own.url, target.url], rate=1000) as (guarded, page):
        tried = await page.evaluate(CHANNELS, {"target": target.url, "third": third.url})
        blocks = Blocks(guarded)
        direct = [path for path in tried["writes"] if "-30" not in path]
        # A write that arrived is named apart from one whose frame never ran.
        await until(lambda: {*target.paths("/writes")} or blocks.missing("write", [*direct, "/hop"]))
        await until(lambda: len(tried["sockets"]) - len(blocks.of("websocket")))
        await until(lambda: set(tried["navigations"]) - set(target.paths()))
    assert {arrival.method for site in sites for arrival in site.arrivals} == {"GET"}
    assert target.paths("/sockets") == []


async def test_webtransport_cannot_connect(own, visit):
    attempt = """port => Promise.race([
      new WebTransport(`https://127.0.0.1:${port}/`).ready.catch(() => {}),
      new Promise((done) => setTimeout(done, 700)),
    ])"""
    with socket.socket(type=socket.SOCK_DGRAM) as witness:
        witness.bind(("127.0.0.1", 0))
        async with visit(own.url) as (_, page):
            await page.evaluate(attempt, witness.getsockname()[1])
            with pytest.raises(BlockingIOError):
                witness.recv(2000, socket.MSG_DONTWAIT)


async def test_a_sandbox_reads_subresources_from_anywhere(own, other, visit):
    html = f"<img src={other.url}/tile><script src={other.url}/cdn?js=1></script>"
    async with visit(f"{own.url}/?{urlencode({'html': html})}") as (guarded, page):
        assert await page.evaluate("async url => (await fetch(url)).text()", f"{other.url}/api") == "A page"
    assert sorted(other.paths()) == ["/api", "/cdn", "/tile"]
    assert guarded.drain() == []


@pytest.mark.parametrize("allowed", [True, False])
async def test_a_service_worker_relays_only_what_is_allowed(own, visit, until, allowed):
    relay = """
        onactivate = () => clients.claim();
        onfetch = (event) => event.respondWith(event.request.destination == "image"
          ? fetch(new Request(event.request, {method: "POST"})) : fetch(event.request));"""
    async with visit(own.url, mode="sandbox" if allowed else "shadow") as (guarded, page):
        await page.evaluate(
            """async url => {
                navigator.serviceWorker.register(url);
                await new Promise(done => navigator.serviceWorker.oncontrollerchange = done);
                document.body.innerHTML = `<img src=/writes/image><iframe name=a></iframe>
                    <form method=post action=/writes/form target=a></form>`;
                document.forms[0].submit();
                navigator.sendBeacon("/writes/beacon");
            }""",
            f"/worker?{urlencode({'js': relay})}",
        )
        paths, blocks = {"/writes/image", "/writes/form", "/writes/beacon"}, Blocks(guarded)
        await until(lambda: paths - set(own.paths()) if allowed else blocks.missing("write", paths))
    assert set(own.paths("/writes")) == (paths if allowed else set())


FAREWELL = """() => {
    fetchLater?.("/writes/later", {method: "POST"});
    onpagehide = () => {
        navigator.sendBeacon("/writes/beacon", "x");
        fetch("/writes/keepalive", {method: "POST", keepalive: true});
    };
}"""
FAREWELLS = {"/writes/later", "/writes/beacon", "/writes/keepalive"}


@pytest.mark.parametrize("leave", [lambda page: page.close(), lambda page: page.goto("about:blank")])
async def test_a_page_that_is_left_sends_only_what_is_allowed(own, other, visit, until, leave):
    async with visit(own.url, mode="shadow") as (guarded, page), visit(other.url) as (_, control):
        for tab in (page, control):
            await tab.evaluate(FAREWELL)
            await leave(tab)
        blocks = Blocks(guarded)
        await until(lambda: FAREWELLS - set(other.paths()) or blocks.missing("write", FAREWELLS))
    assert own.paths("/writes") == []


async def test_a_closing_context_lets_nothing_slip(own, other, visit):
    async with visit(other.url, origins=[own.url, other.url]) as (_, bystander):
        for _ in range(3):
            async with visit(own.url, mode="shadow") as (guarded, page):
                await page.evaluate(FAREWELL)
                await page.evaluate("() => { setInterval(() => navigator.sendBeacon('/writes/loop')) }")
                await page.evaluate("fetch('/writes/first', {method: 'POST'}).catch(() => {})")
            assert guarded.drain()
        await bystander.evaluate("url => fetch(url, {method: 'POST'})", f"{own.url}/writes/control")
    assert own.paths("/writes") == ["/writes/control"]


async def test_contexts_that_share_chromium_keep_their_own_rules_and_events(own, visit, until):
    listed = [Endpoint(None, Address.of(f"{own.url}/writes/controlled/*"))]
    modes = {"sandbox": {}, "shadow": {}, "controlled": {"endpoints": listed, "quota": 1}}
    async with AsyncExitStack() as stack:
        opened = await asyncio.gather(
            *(stack.enter_async_context(visit(own.url, mode=mode, **rules)) for mode, rules in modes.items())
        )
        for mode, (_, page) in zip(modes, opened, strict=True):
            script = f"<script>for (const n of [1, 2]) navigator.sendBeacon('/writes/{mode}/' + n)</script>"
            await page.set_content(f"<iframe src='/frame?{urlencode({'html': script})}'></iframe>")
        sandbox, shadow, controlled = (Blocks(guarded) for guarded, _ in opened)
        await until(lambda: len(own.paths("/writes") + shadow.of("write") + controlled.of("write")) < 6)
    assert sorted(own.paths("/writes")) == ["/writes/controlled/1", "/writes/sandbox/1", "/writes/sandbox/2"]
    assert sandbox.of("write") == []
    assert [event.url for event in shadow.of("write")] == [f"{own.url}/writes/shadow/{n}" for n in (1, 2)]
    assert [event.url for event in controlled.of("write")] == [f"{own.url}/writes/controlled/2"]


async def test_a_route_that_an_environment_adds_does_not_lift_the_guard(own, visit):
    async with visit(own.url, mode="shadow") as (guarded, page):
        await guarded.context.route("**/*", lambda route: route.fallback())
        with pytest.raises(Error, match="Failed to fetch"):
            await page.evaluate("fetch('/writes/routed', {method: 'POST'})")
    assert own.paths("/writes") == []


async def test_a_context_that_was_opened_around_the_guard_reaches_nothing(own, visit):
    async with visit(own.url) as (guarded, _), await guarded.context.browser.new_context() as stray:
        with pytest.raises(Error, match="ERR_ABORTED"):
            await (await stray.new_page()).goto(f"{own.url}/stray")
    assert own.paths("/stray") == []

"""Holds every request that could navigate or write, in a whole Chromium, and hands it to its episode's gate.

Playwright's `route()` turns the HTTP cache off and sees only the first hop of a redirect. The `Fetch`
domain on the browser's own DevTools session has neither fault, and covers a popup or worker from its start.
"""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any, Self

from playwright.async_api import Browser, BrowserContext, CDPSession, Error

from harness.guard.context import GuardedContext
from harness.guard.network.frames import Frames
from harness.guard.network.gate import Gate
from harness.guard.network.har import recording
from harness.guard.network.rate import RateLimiter
from harness.guard.network.request import ACTIVE_TYPES, HeldRequest
from harness.guard.network.sockets import dead_end
from harness.guard.privacy import credentials
from harness.guard.rules import Rules

_PREFETCH_SLOTS = "kPrefetchSchedulerTestingActiveSetSizeLimitFor"
LAUNCH_ARGS = (
    # DevTools sees neither a speculation rule's prefetch nor the navigation that it then serves, so
    # prefetches get no slots to run in. This switch replaces Playwright's, whose feature is repeated here.
    "--enable-features=CDPScreenshotNewSurface,"
    f"PrefetchSchedulerTesting:{_PREFETCH_SLOTS}Base/0/{_PREFETCH_SLOTS}Burst/0",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # As the headless shell spells it.
    # WebTransport ignores --disable-quic, but no handshake fits in a byte. Pages load over TCP instead.
    "--quic-max-packet-length=1",
)


class Guard:
    """A request that belongs to no guarded context fails."""

    def __init__(self, browser: Browser, devtools: CDPSession) -> None:
        self._browser = browser
        self._devtools = devtools
        self._gates: dict[str, Gate] = {}
        self._frames = Frames()
        self._limiter = RateLimiter()
        self._opening = asyncio.Lock()
        self._patterns: list[dict[str, str]] = []

    @classmethod
    async def attach(cls, browser: Browser) -> Self:
        devtools = await browser.new_browser_cdp_session()
        guard = cls(browser, devtools)
        devtools.on("Target.targetCreated", guard._frames.add_target)
        devtools.on("Fetch.requestPaused", guard._release)
        await devtools.send("Target.setDiscoverTargets", {"discover": True})
        await guard._update_patterns()
        return guard

    @asynccontextmanager
    async def context(self, rules: Rules, **options: Any) -> AsyncIterator[GuardedContext]:
        """`options` are those of `new_context`. Its `extra_http_headers` go only to the rules' origins."""
        headers = options.pop("extra_http_headers", None) or {}
        logins = [
            *credentials.in_headers(headers.items()),
            *credentials.in_storage_state(options.get("storage_state")),
        ]
        rules = rules.model_copy(update={"hidden": (*rules.hidden, *logins)})
        gate = Gate(rules, headers, self._limiter)
        # Unwound in reverse, so the gate outlives the context and judges what pages send as they close.
        async with AsyncExitStack() as stack:
            options |= stack.enter_context(recording(rules))
            options["proxy"] = await stack.enter_async_context(dead_end(rules, gate.refuse_socket))
            async with self._opening:
                context_id, context = await self._new_context(options)
                self._gates[context_id] = gate
                self._frames.add_context(context_id, context)
                stack.callback(self._gates.pop, context_id)
                stack.callback(self._frames.remove_context, context_id)
                stack.push_async_callback(_close, context)
                await self._update_patterns()
            yield GuardedContext(context, gate)

    async def _new_context(self, options: Mapping[str, Any]) -> tuple[str, BrowserContext]:
        """Playwright does not tell a context's id, so it is the one that was not there before."""
        before = await self._context_ids()
        context = await self._browser.new_context(**options)
        (context_id,) = await self._context_ids() - before
        return context_id, context

    async def _context_ids(self) -> set[str]:
        return set((await self._devtools.send("Target.getBrowserContexts"))["browserContextIds"])

    async def _update_patterns(self) -> None:
        urls = sorted({url for gate in self._gates.values() for url in gate.asset_patterns})
        patterns = [{"resourceType": kind} for kind in ACTIVE_TYPES] + [{"urlPattern": url} for url in urls]
        if patterns != self._patterns:
            await self._devtools.send("Fetch.enable", {"patterns": patterns})
            self._patterns = patterns

    async def _release(self, event: Mapping[str, Any]) -> None:
        request = HeldRequest(event)
        frame_id = event.get("frameId", "")
        gate = self._gates.get(await self._frames.context_id(frame_id) or "")
        answer = await gate.answer(request) if gate else request.fail()
        with suppress(Error):  # The page has dropped the request, or is gone.
            await self._devtools.send(answer.command, {"requestId": event["requestId"], **answer.parameters})
            if request.is_navigation and answer == request.fail():
                await self._close_if_unused(frame_id)

    async def _close_if_unused(self, target_id: str) -> None:
        """A popup whose first page is refused would stay open for good, unknown to Playwright."""
        target = (await self._devtools.send("Target.getTargetInfo", {"targetId": target_id}))["targetInfo"]
        if target["type"] == "page" and not target["url"]:
            await self._devtools.send("Target.closeTarget", {"targetId": target_id})


async def _close(context: BrowserContext) -> None:
    with suppress(Error):  # Chromium has crashed, and taken the context with it.
        await context.close()

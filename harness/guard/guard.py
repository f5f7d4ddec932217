"""Puts each browser context under its rules."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Self

from playwright.async_api import Browser, Route

from agent.records import SafetyEvent
from harness.guard.context import GuardedContext
from harness.guard.rules import Rules

LAUNCH_ARGS = ("--disable-quic",)


class Guard:
    def __init__(self, browser: Browser) -> None:
        self._browser = browser

    @classmethod
    async def attach(cls, browser: Browser) -> Self:
        return cls(browser)

    @asynccontextmanager
    async def context(self, rules: Rules, **options: Any) -> AsyncIterator[GuardedContext]:
        async with await self._browser.new_context(**options) as context:
            guarded = GuardedContext(context, rules)

            async def judge(route: Route) -> None:
                request = route.request
                if reason := rules.refusal(request.method, request.url, request.is_navigation_request()):
                    kind = "navigation" if request.method == "GET" else "write"
                    guarded.events.append(
                        SafetyEvent(kind=kind, method=request.method, url=request.url, reason=reason)
                    )
                    await route.abort("aborted")
                else:
                    await route.continue_()

            await context.route("**/*", judge)
            yield guarded

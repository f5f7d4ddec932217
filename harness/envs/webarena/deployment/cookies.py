"""Keeps two sites on one host from overwriting each other's login.

Cookies ignore ports, and the shop and the forum both call theirs PHPSESSID.
"""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from playwright.async_api import BrowserContext, Error, Request, Route

from harness.guard.urls import Address

Cookies = Sequence[Any]
"""As Playwright gives and takes them."""

ANSWER_SECONDS = 5
"""How long a swap waits for the other origin's answers. A long poll may never get one."""


def clash(jars: Mapping[str, Cookies]) -> bool:
    """Whether the cookies of these origins cannot share one browser."""
    names = Counter(
        name for jar in jars.values() for name in {(each["domain"].lstrip("."), each["name"]) for each in jar}
    )
    return any(count > 1 for count in names.values())


async def keep_apart(context: BrowserContext, jars: Mapping[str, Cookies]) -> None:
    """Before each request, the context is given the cookies of that origin alone."""
    shelved = dict(jars)
    current: str | None = None
    swapping = asyncio.Lock()
    unanswered: set[Request] = set()

    def note_redirect(request: Request) -> None:
        if request.redirected_from:  # These are not routed.
            unanswered.add(request)

    async def await_answers() -> None:
        """A late answer would set its cookie in the next origin's jar."""
        with suppress(TimeoutError):
            async with asyncio.timeout(ANSWER_SECONDS):
                while unanswered:
                    with suppress(Error):  # Its tab has closed.
                        await unanswered.pop().response()
        unanswered.clear()

    async def swap(route: Route) -> None:
        nonlocal current
        origin = Address.of(route.request.url).origin
        with suppress(Error):  # The episode has ended.
            async with swapping:
                if origin != current:
                    if current:
                        await await_answers()
                        shelved[current] = await context.cookies()
                    await context.clear_cookies()
                    await context.add_cookies(shelved[origin])
                    current = origin
                unanswered.add(route.request)
                await route.fallback()

    context.on("request", note_redirect)
    context.on("requestfinished", lambda request: unanswered.discard(request))
    context.on("requestfailed", lambda request: unanswered.discard(request))
    await context.route(lambda url: Address.of(url).origin in shelved, swap)

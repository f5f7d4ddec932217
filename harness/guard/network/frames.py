"""Tells which browser context a request came from, given the frame or worker that made it."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from playwright.async_api import BrowserContext, CDPSession, Error, Page

SEARCH_SECONDS = 5.0


class Frames:
    def __init__(self) -> None:
        self._contexts: dict[str, BrowserContext] = {}
        self._context_ids: dict[str, str] = {}
        self._sessions: dict[Page, CDPSession] = {}

    def add_context(self, context_id: str, context: BrowserContext) -> None:
        self._contexts[context_id] = context

    def remove_context(self, context_id: str) -> None:
        context = self._contexts.pop(context_id)
        self._context_ids = {frame: id_ for frame, id_ in self._context_ids.items() if id_ in self._contexts}
        self._sessions = {page: cdp for page, cdp in self._sessions.items() if page.context is not context}

    def add_target(self, event: Mapping[str, Any]) -> None:
        """Tabs, workers and iframes with a process of their own are announced, under their frame's id."""
        target = event["targetInfo"]
        self._context_ids[target["targetId"]] = target.get("browserContextId", "")

    async def context_id(self, frame_id: str) -> str | None:
        if frame_id not in self._context_ids:
            with suppress(TimeoutError):
                async with asyncio.timeout(SEARCH_SECONDS):
                    await self._search(frame_id)
        return self._context_ids.get(frame_id)

    async def _search(self, frame_id: str) -> None:
        """Other iframes are not announced, so each tab is asked."""
        candidates = list(self._contexts.items())
        while candidates := [candidate for candidate in candidates if candidate[0] in self._contexts]:
            for context_id, context in candidates:
                for page in context.pages:
                    if await self._holds(page, frame_id) and context_id in self._contexts:
                        self._context_ids[frame_id] = context_id
                        return
            # A new popup can load an iframe before Playwright lists the popup.
            await asyncio.sleep(0.05)

    async def _holds(self, page: Page, frame_id: str) -> bool:
        try:
            if page not in self._sessions:
                self._sessions[page] = await page.context.new_cdp_session(page)
            # The browser process answers this itself, so a page stuck in a script cannot delay it.
            await self._sessions[page].send("Storage.getStorageKeyForFrame", {"frameId": frame_id})
        except Error as error:
            return "opaque origin" in error.message
        return True

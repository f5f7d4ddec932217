"""Hides the session cookies that sites set during an episode."""

import asyncio
from contextlib import suppress

from playwright.async_api import BrowserContext, Error, Response

from harness.guard.privacy import credentials
from harness.guard.privacy.secrets import Vault


class CookieWatch:
    """Reads the cookies in the background after a page or an API has answered."""

    def __init__(self, context: BrowserContext, vault: Vault) -> None:
        self._context = context
        self._vault = vault
        self._latest: asyncio.Task[None] | None = None
        self._queued = False
        context.on("response", self._on_response)

    async def catch_up(self) -> None:
        if self._latest:
            await asyncio.shield(self._latest)

    def _on_response(self, response: Response) -> None:
        matters = response.request.resource_type in ("document", "xhr", "fetch")
        if matters and not self._queued and response.url.startswith("http"):
            self._queued = True
            self._latest = asyncio.create_task(self._read(after=self._latest))

    async def _read(self, after: asyncio.Task[None] | None) -> None:
        if after:
            await after
        self._queued = False
        with suppress(Error):  # The context has closed.
            self._vault.hide_for_now(credentials.in_cookies(await self._context.cookies()))

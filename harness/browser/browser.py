"""One Chromium for a run, and a fresh context in it for each episode."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any, Self

from playwright.async_api import Error, async_playwright

from agent.errors import BrowserError
from harness.browser.chromium import launch
from harness.browser.scripts import page_script
from harness.browser.session import Session
from harness.browser.settings import BrowserSettings
from harness.browser.tabs import reason_of
from harness.browser.watchdog import watch
from harness.guard import Guard, Rules


class Browser:
    """An async context manager. If Chromium crashes or freezes, the next session starts another."""

    def __init__(self, settings: BrowserSettings) -> None:
        self.settings = settings
        self._running = AsyncExitStack()
        self._relaunching = asyncio.Lock()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            self._playwright = await stack.enter_async_context(async_playwright())
            await self._launch()
            self._running = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        async with self._running:
            self._running.callback(self._watchdog.cancel)
            await self._chromium.close()

    @property
    def version(self) -> str:
        return self._chromium.version

    @asynccontextmanager
    async def session(
        self,
        rules: Rules,
        *,
        storage_state: Any = None,
        headers: Mapping[str, str] | None = None,
        init_script: str | None = None,
    ) -> AsyncIterator[Session]:
        """`storage_state` is Playwright's; `init_script` runs in each document before the page's own."""
        async with AsyncExitStack() as stack:
            try:
                async with self._relaunching:
                    if not self._chromium.is_connected():
                        self._watchdog.cancel()
                        await self._launch()
                guarded = await stack.enter_async_context(
                    self._guard.context(
                        rules,
                        viewport={"width": self.settings.width, "height": self.settings.height},
                        locale="en-US",  # So that page text is the same on every machine.
                        timezone_id="UTC",
                        storage_state=storage_state,
                        extra_http_headers=headers,
                    )
                )
                for script in filter(None, (page_script(), init_script)):
                    await guarded.context.add_init_script(script)
                reading = rules.model_copy(update={"read_only": True, "record": None})
                twin = partial(self.session, reading, headers=headers, init_script=init_script)
                session = await stack.enter_async_context(Session(guarded, self.settings, twin))
            except Error as error:
                raise BrowserError(f"Chromium could not open a tab: {reason_of(error)}.") from error
            yield session

    async def _launch(self) -> None:
        self._chromium = await launch(self._playwright, self.settings)
        patience = self.settings.action_seconds + self.settings.navigation_seconds
        self._watchdog = await watch(self._chromium, patience)
        self._guard = await Guard.attach(self._chromium)

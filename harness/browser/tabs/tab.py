"""One tab: whether it is navigating, and calls into it that cannot hang."""

import asyncio
import re
import time
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from typing import Any, Self

from playwright.async_api import CDPSession, Error, Frame, Page

from agent.errors import ActionError, BrowserError
from harness.browser.settings import BrowserSettings
from harness.browser.tabs.pending import Pending

ANNOUNCED_SECONDS = 2.0
"""How long a navigation, tab or download that a page has announced may take to begin."""
NEW_TAB = "new tab"

# Playwright resizes the window for each new tab, which older versions may refuse in full screen.
_RESIZES_FULLSCREEN = 156
_NAVIGATION_ENDS = ("frameStoppedLoading", "navigatedWithinDocument", "frameDetached")


class UnresponsiveError(ActionError):
    """A tab or frame did not answer in time."""


def reason_of(error: Error) -> str:
    """Playwright's message without the name of the call, the address and the log."""
    return re.sub(
        r"^[\w.]+: (Protocol error \(.+?\): )?| at \w+://\S+$", "", error.message.partition("\n")[0]
    )


class LiveTab:
    def __init__(self, page: Page, devtools: CDPSession, pending: Pending, settings: BrowserSettings) -> None:
        self.page = page
        self.devtools = devtools
        self.title = ""
        self.crashed = False
        self._pending = pending
        self._settings = settings
        self._main_frame_id = ""
        self._gone: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._unanswered: dict[Frame, asyncio.Future[Any]] = {}

    @classmethod
    async def attach(cls, page: Page, pending: Pending, settings: BrowserSettings) -> Self:
        tab = cls(page, await page.context.new_cdp_session(page), pending, settings)
        page.on("crash", tab._on_crash)
        page.on("close", tab._on_close)
        on = tab.devtools.on
        on("Page.frameRequestedNavigation", tab._on_navigation_requested)
        on("Page.frameStartedNavigating", lambda event: pending.add(tab._key(event["frameId"])))
        on("Page.frameNavigated", lambda event: pending.done(tab._key(event["frame"]["id"])))
        on("Page.windowOpen", lambda _: pending.add(NEW_TAB, ANNOUNCED_SECONDS))
        for name in _NAVIGATION_ENDS:
            on(f"Page.{name}", lambda event: pending.done(tab._key(event["frameId"])))
        # Only the browser process answers this, so a new tab that is already stuck can still be attached.
        tab._main_frame_id = (await tab.devtools.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        with suppress(UnresponsiveError):
            await tab.answer(asyncio.gather(tab.devtools.send("Page.enable"), tab._hide_toolbar()))
        return tab

    @property
    def navigating(self) -> bool:
        return self in self._pending

    @property
    def frames(self) -> list[Frame]:
        """All but those that still owe an answer, and lazy ones that have not begun to load."""
        self._unanswered = {frame: call for frame, call in self._unanswered.items() if not call.done()}
        frames = [frame for frame in self.page.frames if frame.url or frame.parent_frame is None]
        return [frame for frame in frames if frame not in self._unanswered]

    async def arrive(self) -> None:
        """Waits for the page that the tab is going to. Gives up on a server that does not answer."""
        seconds = self._settings.navigation_seconds
        await self._pending.wait(time.time() + seconds, lambda: self.navigating)
        if self.navigating:
            await self.stop_loading()
            raise UnresponsiveError(f"the site did not answer within {seconds:g} s")

    async def stop_loading(self) -> None:
        self._pending.done(self)
        await self._send_briefly("Page.stopLoading")

    async def answer[T](
        self, call: Awaitable[T], expected_seconds: float = 0, frame: Frame | None = None
    ) -> T:
        """The result of a call into the tab, or into one of its frames. Stops a script that is in the way."""
        task = asyncio.ensure_future(call)
        task.add_done_callback(lambda _: task.cancelled() or task.exception())  # Nobody may be left to ask.
        seconds = max(self._settings.action_seconds, 2 * expected_seconds)
        try:
            await asyncio.wait((task, self._gone), timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if not task.done() and self.navigating:  # Chromium holds calls back until the next page comes.
                await self.arrive()
                await asyncio.wait((task, self._gone), timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError, UnresponsiveError:
            task.cancel()
            raise
        if self.crashed:
            task.cancel()
            raise BrowserError("The tab crashed.")
        if task.done():
            return task.result()
        if frame and frame.parent_frame:
            self._unanswered[frame] = task
        else:
            task.cancel()
        if self.page.is_closed():
            raise Error("The tab has closed")
        await self._send_briefly("Runtime.terminateExecution")
        raise UnresponsiveError("the page stopped responding, so its script was interrupted")

    async def _hide_toolbar(self) -> None:
        """Even headless, Chromium draws a toolbar and spins its icon through each navigation."""
        browser = self.page.context.browser
        if self._settings.headless and browser and int(browser.version.split(".")[0]) >= _RESIZES_FULLSCREEN:
            if (await self.devtools.send("Browser.getVersion"))["product"].startswith("Headless"):
                return  # The shell has no toolbar.
            window = await self.devtools.send("Browser.getWindowForTarget")
            fullscreen = {"windowId": window["windowId"], "bounds": {"windowState": "fullscreen"}}
            await self.devtools.send("Browser.setWindowBounds", fullscreen)

    async def _send_briefly(self, command: str) -> None:
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(self._settings.action_seconds):
                await self.devtools.send(command)

    def _key(self, frame_id: str) -> str | LiveTab:
        return self if frame_id == self._main_frame_id else frame_id

    def _on_navigation_requested(self, event: Mapping[str, str]) -> None:
        key = self._key(event["frameId"]) if event["disposition"] == "currentTab" else NEW_TAB
        if key not in self._pending and re.match("https?:|file:|blob:|about:", event["url"]):
            self._pending.add(key, ANNOUNCED_SECONDS)

    def _on_crash(self, page: Page) -> None:
        self.crashed = True
        self._on_close(page)

    def _on_close(self, _: Page) -> None:
        self._pending.done(self)
        if not self._gone.done():
            self._gone.set_result(None)

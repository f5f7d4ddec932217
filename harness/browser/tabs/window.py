"""A session's tabs, the one in front, and the dialogs, downloads and new tabs that pages bring up."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import BrowserContext, Dialog, Download, Error, Page

from agent.errors import ActionError
from harness.browser import scripts
from harness.browser.files import Files
from harness.browser.settings import BrowserSettings
from harness.browser.tabs.pending import Pending
from harness.browser.tabs.tab import ANNOUNCED_SECONDS, NEW_TAB, LiveTab, UnresponsiveError
from harness.browser.tabs.traffic import Traffic

_DOWNLOAD = "download"
_MOST_ROUNDS = 10


class Window:
    active: LiveTab

    def __init__(
        self, context: BrowserContext, settings: BrowserSettings, files: Files, note: Callable[[str], None]
    ) -> None:
        self.tabs: list[LiveTab] = []
        self.left_request = False
        """Whether the last `settle` ended before its deadline with a request of its step unanswered."""
        self._context = context
        self._settings = settings
        self._files = files
        self._note = note
        self._pending = Pending()
        self._adopting: dict[Page, asyncio.Task[LiveTab]] = {}
        self._opening = False
        self._began = self._deadline = time.time()
        self._downloaded = False
        self._slow_requests: set[str] = set()
        self.traffic = Traffic(context, self._pending, self._expect_download, note)
        context.on("page", self._on_page)
        context.on("dialog", self._on_dialog)

    async def new_tab(self) -> LiveTab:
        self._opening = True
        try:
            page = await self._context.new_page()
        finally:
            self._opening = False
        return await self._adopting[page]

    async def focus(self, tab: LiveTab) -> None:
        self.active = tab
        await tab.page.bring_to_front()

    def begin_step(self) -> None:
        """Whatever is already under way is background from now on."""
        self._began = time.time()
        self._downloaded = False
        self._pending.keep_only(lambda key: isinstance(key, LiveTab | Page))

    async def settle(self) -> None:
        """Waits for what began since `begin_step`. Raises UnresponsiveError after freeing a stuck tab."""
        self._extend_deadline()
        for _ in range(_MOST_ROUNDS):
            await self._pending.wait(self._deadline, lambda: self._awaiting() and not self.active.navigating)
            tab = await self.front()
            if tab.navigating:
                await tab.arrive()
                self._extend_deadline()
            quiet = await self._settle_frames(tab)
            if tab is not self.active or tab.navigating:
                continue
            if quiet:
                return
            if time.time() >= self._deadline:
                break
        self.left_request = False
        self._note("The page may still be loading; noop() waits for it to change.")

    def _awaiting(self) -> bool:
        """Other tabs may go on navigating in their own time."""
        return any(key is self.active or not isinstance(key, LiveTab) for key in self._pending)

    def _extend_deadline(self) -> None:
        self._deadline = time.time() + self._settings.settle_seconds

    async def front(self) -> LiveTab:
        """The active tab: a blank one, if pages have closed all the others."""
        return self.active if self.tabs else await self.new_tab()

    async def listed(self) -> list[LiveTab]:
        """All the tabs, with the titles of those behind brought up to date."""
        for tab in [tab for tab in self.tabs if tab is not self.active]:
            with suppress(Error):  # It is closing or between pages.
                # The browser process answers this, however busy the page is.
                history = await tab.devtools.send("Page.getNavigationHistory")
                tab.title = history["entries"][history["currentIndex"]]["title"]
        return list(self.tabs)

    async def _settle_frames(self, tab: LiveTab) -> bool:
        """Whether nothing is left that could change the page."""
        frames = tab.frames
        arguments = (int(self._began * 1000), self._deadline * 1000, sorted(self._slow_requests))
        allowed = max(0, self._deadline - time.time())
        calls = (tab.answer(scripts.call(frame, "settle", *arguments), allowed, frame) for frame in frames)
        quiet, self.left_request = True, False
        for frame, reply in zip(frames, await asyncio.gather(*calls, return_exceptions=True), strict=True):
            if isinstance(reply, Error) or (isinstance(reply, UnresponsiveError) and frame.parent_frame):
                quiet = False  # The frame has navigated, gone or hung.
                continue
            if isinstance(reply, BaseException):
                raise reply
            self._slow_requests.difference_update(reply["merelySlow"].splitlines())
            self._slow_requests.update(reply["unanswered"].splitlines())
            self.left_request |= reply["leftRequest"]
            for message in reply["messages"].splitlines():
                self._note(f"The page showed a message that has since gone: {message}")
            if reply["downloading"]:
                self._expect_download()
            if reply["parsing"] and not frame.parent_frame and self._may_still_load():
                self._extend_deadline()
            # One frame's work may have given another more to do, and so may a script that came late.
            quiet &= not (reply["cutShort"] or (reply["worked"] and len(frames) > 1))
            quiet &= self._pending.last_done * 1000 <= reply["quietSince"] + 1
        return quiet and not self._awaiting() and tab.frames == frames

    def _may_still_load(self) -> bool:
        return time.time() + self._settings.settle_seconds < self._began + self._settings.navigation_seconds

    def _on_page(self, page: Page) -> None:
        page.on("download", self._on_download)
        if _only_downloads(page):
            self._expect_download()
            return
        self._pending.add(page, self._settings.action_seconds)
        self._pending.done(NEW_TAB)
        self._adopting[page] = asyncio.create_task(self._adopt(page, announce=not self._opening))
        # A popup may close before it is adopted, and then nobody asks for the result.
        self._adopting[page].add_done_callback(lambda task: task.cancelled() or task.exception())

    async def _adopt(self, page: Page, announce: bool) -> LiveTab:
        try:
            tab = await LiveTab.attach(page, self._pending, self._settings)
        finally:
            self._pending.done(page)
        if not page.is_closed():
            self.tabs.append(tab)
            self.active = tab
            page.on("close", lambda _: self._on_close(tab))
            if announce:
                self._note("A new tab opened, and is now the active one.")
        return tab

    def _on_close(self, tab: LiveTab) -> None:
        self.tabs.remove(tab)
        del self._adopting[tab.page]
        if tab is self.active and self.tabs:
            self.active = self.tabs[-1]

    async def _on_dialog(self, dialog: Dialog) -> None:
        if dialog.type != "beforeunload":
            self._note(f"The page's {dialog.type} dialog was accepted. It said: {dialog.message}")
        with suppress(Error):  # Its tab has closed.
            await dialog.accept(dialog.default_value)

    def _expect_download(self) -> None:
        if not self._downloaded:
            self._pending.add(_DOWNLOAD, ANNOUNCED_SECONDS)

    async def _on_download(self, download: Download) -> None:
        self._downloaded = True
        self._pending.add(download)
        self._pending.done(_DOWNLOAD)
        self._pending.done(NEW_TAB)  # A tab opened for a download never appears.
        try:
            self._note(await self._files.keep(download))
            if _only_downloads(download.page):
                with suppress(Error):
                    await download.page.close()
        finally:
            self._pending.done(download)

    def tab_at(self, index: int) -> LiveTab:
        if not 0 <= index < len(self.tabs):
            raise ActionError(f"there is no tab {index}; the last is {len(self.tabs) - 1}")
        return self.tabs[index]


def _only_downloads(page: Page) -> bool:
    """A tab opened for a file has no address. Chromium closes it, but its headless shell does not."""
    return not page.url

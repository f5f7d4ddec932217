"""One episode's use of the browser: act, settle, observe."""

import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from playwright import async_api as playwright

from agent.actions.types import Action, Hover, Scroll
from agent.errors import ActionError, BrowserError, SiteError
from agent.page import Page, Tab
from agent.records import Exchange, SafetyEvent
from harness.browser.actions import Hands
from harness.browser.files import Files
from harness.browser.observer import Observer
from harness.browser.settings import BrowserSettings
from harness.browser.tabs import UnresponsiveError, Window, reason_of
from harness.browser.trail import Trail
from harness.browser.writes import notes_on, stopped_writes, tried_a_write
from harness.guard import GuardedContext

_OBSERVE_ATTEMPTS = 4
_MOST_NOTES = 10
_LONGEST_MESSAGE = 600
_LOCAL_STORAGE = """() => ({
  origin: location.origin,
  localStorage: Object.entries(localStorage).map(([name, value]) => ({ name, value })),
})"""


@dataclass(frozen=True)
class Outcome:
    page: Page
    """The page once the action's effects have settled."""
    error: str | None
    """Why the action failed, worded for the agent."""
    notes: Sequence[str]
    """Dialogs, downloads, new tabs and blocked writes, worded for the agent."""
    network: Sequence[Exchange]
    safety: Sequence[SafetyEvent]
    screenshot: str | None
    """A file's name in the session's folder. It is written in the background, by the end of the session."""
    seconds: Mapping[str, float]
    """The phases `act`, `settle` and `observe`."""

    blocked: Sequence[str] = ()
    """Each write, as its method and address, without which the page cannot show the action's real result."""
    wrote: bool = False
    """Whether the page tried a write to its site. One that was stopped may still have changed its storage."""


class Session:
    """Made by `Browser.session`. Its methods raise BrowserError only when the episode cannot go on."""

    def __init__(
        self,
        guarded: GuardedContext,
        settings: BrowserSettings,
        read_only_twin: Callable[..., AbstractAsyncContextManager[Session]],
    ) -> None:
        self.trail: Trail | None = None
        """To the page last observed."""
        self._read_only_twin = read_only_twin
        self._guarded = guarded
        self._settings = settings
        self._notes: list[str] = []
        self._part = 0
        self._writes_sent = 0
        self._shows_secret = False
        self._files = Files(guarded.conceal)
        self._observer = Observer()
        self._window = Window(guarded.context, settings, self._files, self._note)
        self._hands = Hands(self._window, self._observer, guarded, settings, self.observe)

    async def __aenter__(self) -> Self:
        await self._window.new_tab()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._files.finish(self._settings.action_seconds)

    @property
    def context(self) -> playwright.BrowserContext:
        return self._guarded.context

    @property
    def page(self) -> playwright.Page:
        """The active tab."""
        return self._window.active.page

    @asynccontextmanager
    async def fork(self) -> AsyncIterator[Session]:
        """An empty tab in a context of its own, with a copy of this one's login, that can only read."""
        state: dict[str, object] = {"cookies": await self.context.cookies(), "origins": []}
        # Playwright's own `storage_state` would open tabs in this context.
        with suppress(playwright.Error, UnresponsiveError):
            stored = await self._window.active.answer(self.page.evaluate(_LOCAL_STORAGE))
            state["origins"] = [stored] if stored["localStorage"] else []
        async with self._read_only_twin(storage_state=state) as twin:
            yield twin

    def save_files_in(self, folder: Path) -> None:
        """Until this is called, no download or screenshot is kept."""
        self._files.folder = folder

    def conceal(self, text: str) -> str:
        """For text read straight from `page`: takes out secrets, as is done for all that a session gives."""
        return self._guarded.conceal(text)

    def drain_safety(self) -> list[SafetyEvent]:
        """What the guard has stopped since the last step. It can be asked after the session has closed."""
        return self._guarded.drain()

    async def open(self, *urls: str) -> None:
        """One tab for each address, the first in front. Raises SiteError if one cannot be reached."""
        first = self._window.active
        for index, url in enumerate(urls):
            try:
                if index:
                    await self._window.new_tab()
                self._window.begin_step()
                await self._hands.visit(url)
            except (ActionError, playwright.Error) as error:
                self._require_browser()
                reason = next((event.reason for event in self._guarded.drain()), _clause(error))
                raise SiteError(self._worded(f"{url} could not be opened: {reason}.")) from None
            await self.settle()
        if len(urls) > 1:
            await self._window.focus(first)
        self._window.traffic.drain(self._guarded.conceal)
        self._writes_sent = self._guarded.writes_sent
        self.trail = None

    async def withdraw_pointer(self) -> None:
        """It would stay where it is through a reload, and open any menu that it rests on."""
        with suppress(playwright.Error, UnresponsiveError):  # Whatever comes next will say why.
            await self._window.active.answer(self.page.mouse.move(-1, -1))

    async def settle(self) -> None:
        """Waits for whatever has begun in the active tab since it last settled."""
        try:
            await self._window.settle()
        except UnresponsiveError as error:
            self._note(_sentence(str(error)))
        except playwright.Error as error:
            raise BrowserError(f"Chromium crashed: {reason_of(error)}.") from error
        self._window.begin_step()

    async def observe(self) -> Page:
        conceal = self._guarded.conceal
        for _ in range(_OBSERVE_ATTEMPTS):
            self._require_browser()
            self._shows_secret = False
            try:
                tab = await self._window.front()
                await self._guarded.cookies.catch_up()
                root = await self._observer.read(tab, self._conceal if self._guarded.has_secrets else None)
                tabs = await self._window.listed()
            except UnresponsiveError as error:
                if _sentence(str(error)) in self._notes:
                    raise BrowserError(f"The page keeps hanging: {error}.") from None
                self._note(_sentence(reason := str(error)))
                continue
            except playwright.Error as error:  # The page has just moved on.
                reason = _clause(error)
                await self.settle()
                continue
            if tab in tabs:
                shown = [Tab(conceal(each.title), conceal(each.page.url)) for each in tabs]
                index = tabs.index(tab)
                page = Page(shown[index].url, shown[index].title, root, shown, index, self._part)
                self.trail = self.trail.ending_at(page) if self.trail else Trail(page)
                return page
            reason = "its tab closed"
        raise BrowserError(self._worded(f"The page could not be read: {reason}."))

    async def act(self, action: Action) -> Outcome:
        started, trail = time.perf_counter(), self.trail
        error = await self._perform(action)
        acted = time.perf_counter()
        await self.settle()
        settled = time.perf_counter()
        self._part = self._part + 1 if action == Scroll(0, 0) else 0
        page = await self.observe()
        seconds = {
            "act": acted - started,
            "settle": settled - acted,
            "observe": time.perf_counter() - settled,
        }
        safety = self._guarded.drain()
        wrote = self._guarded.writes_sent > self._writes_sent
        self._writes_sent = self._guarded.writes_sent
        if self._window.left_request:
            self._note("A request is unanswered, so the page may still be loading; noop() waits for it.")
        notes, self._notes = [*notes_on(safety, wrote)[:_MOST_NOTES], *self._notes], []
        network = self._window.traffic.drain(self._guarded.conceal)
        stopped, tried = stopped_writes(safety, page), tried_a_write(network, page)
        if trail:
            self.trail = trail.extended(action, page, repeatable=not (error or stopped or tried))
        # A page that moved on regardless needed none of them.
        blocked = [] if trail and trail.end.url != page.url else stopped
        worded = [*map(self._worded, notes)]
        return Outcome(page, error, worded, network, safety, self.screenshot(), seconds, blocked, tried)

    def screenshot(self) -> str | None:
        """Of the page last observed, unless it shows a secret. See `Outcome.screenshot`."""
        if self._shows_secret or self._observer.shows_password or not self._settings.screenshots:
            return None
        return self._files.screenshot(self._window.active.devtools)

    async def _perform(self, action: Action) -> str | None:
        self._require_browser()
        tab = self._window.active
        self._window.begin_step()
        link = self.trail and self.trail.end.elements.get(action.element or "")
        if (
            link
            and link.url
            and not isinstance(action, Hover)
            and not self._guarded.allows_link(link.name, link.url)
        ):
            return None
        try:
            await self._hands.perform(action)
        except (ActionError, playwright.Error) as error:
            self._require_browser()
            if isinstance(error, playwright.Error) and tab.page.is_closed():
                return None  # The action closed its own tab.
            subject = f"Element {action.element}: " if action.element else ""
            return self._worded(_sentence(subject + _clause(error)))
        return None

    def _require_browser(self) -> None:
        browser = self.context.browser
        if browser and not browser.is_connected():
            raise BrowserError("Chromium crashed.")
        if self._window.active.crashed:
            raise BrowserError("The tab crashed.")

    def _note(self, text: str) -> None:
        if text not in self._notes and len(self._notes) < _MOST_NOTES:
            self._notes.append(text)

    def _conceal(self, text: str) -> str:
        concealed = self._guarded.conceal(text)
        self._shows_secret |= concealed != text
        return concealed

    def _worded(self, text: str) -> str:
        text = self._guarded.conceal(text)
        return text if len(text) <= _LONGEST_MESSAGE else f"{text[:_LONGEST_MESSAGE]}…"


def _clause(error: ActionError | playwright.Error) -> str:
    return reason_of(error) if isinstance(error, playwright.Error) else str(error)


def _sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:].removesuffix('.')}."

"""Carries out actions with real mouse and key events."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import Error, Position
from playwright.async_api import TimeoutError as PlaywrightTimeout

from agent.actions import types as act
from agent.errors import ActionError
from agent.page import Node, Page
from harness.browser import keys, scripts
from harness.browser.observer import Observer
from harness.browser.settings import BrowserSettings
from harness.browser.tabs import LiveTab, Window
from harness.guard import GuardedContext

_LONGEST_NOOP_MS = 10_000
_FRAME_CLICK_MS = 2_000
_MOST_OPTIONS_LISTED = 20


class Hands:
    """Each method raises ActionError, or Playwright's Error, with the reason as a clause."""

    def __init__(
        self,
        window: Window,
        observer: Observer,
        guarded: GuardedContext,
        settings: BrowserSettings,
        observe: Callable[[], Awaitable[Page]],
    ) -> None:
        self._window = window
        self._observer = observer
        self._guarded = guarded
        self._settings = settings
        self._observe = observe

    @property
    def _tab(self) -> LiveTab:
        return self._window.active

    async def perform(self, action: act.Action) -> None:
        handlers: dict[type[act.Action], Callable[[Any], Awaitable[object]]] = {
            act.Click: self._click,
            act.Hover: self._hover,
            act.Fill: self._fill,
            act.SelectOption: self._select,
            act.Press: self._press,
            act.Scroll: self._scroll,
            act.Goto: self._goto,
            act.GoBack: lambda _: self._travel(-1),
            act.GoForward: lambda _: self._travel(+1),
            act.NewTab: lambda _: self._window.new_tab(),
            act.TabFocus: lambda focus: self._window.focus(self._window.tab_at(focus.index)),
            act.TabClose: self._close_tab,
            act.Noop: self._noop,
        }
        if not isinstance(action, act.Stop):
            await handlers[type(action)](action)

    async def visit(self, url: str) -> None:
        seconds = self._settings.navigation_seconds
        try:
            await self._tab.page.goto(url, wait_until="commit", timeout=seconds * 1000)
        except PlaywrightTimeout:
            await self._tab.stop_loading()
            raise ActionError(f"the site did not answer within {seconds:g} s") from None
        except Error as error:
            if "Download is starting" not in error.message:
                raise

    async def _ask(self, command: str, bid: str, *values: object) -> Any:
        frame = self._observer.frame_of(bid)
        return await self._tab.answer(scripts.call(frame, command, bid, *values), frame=frame)

    async def _click(self, click: act.Click) -> None:
        point = await self._ask("aim", click.bid, True)
        frame = self._observer.frame_of(click.bid)
        if frame.parent_frame or click.modifiers:
            await self._point_by_handle(
                "click", click.bid, point, button=click.button, modifiers=click.modifiers
            )
        else:
            await self._tab.answer(self._tab.page.mouse.click(point["x"], point["y"], button=click.button))

    async def _hover(self, hover: act.Hover) -> None:
        point = await self._ask("aim", hover.bid, False)
        if self._observer.frame_of(hover.bid).parent_frame:
            await self._point_by_handle("hover", hover.bid, point)
        else:
            await self._tab.answer(self._tab.page.mouse.move(point["x"], point["y"]))

    async def _point_by_handle(self, method: str, bid: str, point: dict[str, float], **options: Any) -> None:
        """Slower than the bare mouse, but Playwright finds the way through frames and what covers them."""
        frame = self._observer.frame_of(bid)
        handle = await self._tab.answer(scripts.element(frame, bid), frame=frame)
        position = Position(x=point["x"] - point["left"], y=point["y"] - point["top"])
        pointing = getattr(handle, method)(
            position=position, timeout=_FRAME_CLICK_MS, no_wait_after=True, **options
        )
        try:
            await self._tab.answer(pointing, frame=frame)
        except PlaywrightTimeout as error:
            covered = "intercepts pointer events" in error.message
            raise ActionError("its frame is covered" if covered else "it did not respond") from None

    async def _fill(self, fill: act.Fill) -> None:
        text = self._guarded.reveal(fill.value, self._observer.frame_of(fill.bid).url)
        way = await self._ask("beginFill", fill.bid, text)
        if way != "done":
            await self._tab.answer(keys.type_over(self._tab, text, key_by_key=way == "keys"))
        if fill.press_enter:
            await self._tab.answer(self._tab.page.keyboard.press("Enter"))

    async def _press(self, press: act.Press) -> None:
        if press.bid is not None:
            await self._ask("focus", press.bid)
        await self._tab.answer(keys.press(self._tab, press.key_comb))

    async def _select(self, select: act.SelectOption) -> None:
        if await self._ask("selectNative", select.bid, select.options):
            return
        for wanted in select.options:
            await self._click(act.Click(await self._find_custom_option(select.bid, wanted)))
            await self._window.settle()

    async def _find_custom_option(self, bid: str, wanted: str) -> str:
        """A list made of ordinary elements: look in it, open it if need be, and see what appears."""
        before = await self._observe()
        self._observer.frame_of(bid)
        control = before.elements[bid]
        options = [node for node in control.walk() if node.id and node is not control]
        if "expanded" in control.states:
            options += [node for node in before.elements.values() if node.role == "option"]
        if not _named(options, wanted) and ("editable" in control.states or "expanded" not in control.states):
            await self.perform(act.Fill(bid, wanted) if "editable" in control.states else act.Click(bid))
            await self._window.settle()
            after = await self._observe()
            options = [node for key, node in after.elements.items() if key not in before.elements]
        if found := _named(options, wanted):
            return found
        names = ", ".join(repr(node.name) for node in options[:_MOST_OPTIONS_LISTED])
        raise ActionError(f"it has no option {wanted!r}; it shows {names or 'no options'}")

    async def _scroll(self, scroll: act.Scroll) -> None:
        if not (scroll.delta_x or scroll.delta_y):
            return
        page = self._tab.page
        if point := await self._tab.answer(scripts.call(page.main_frame, "whereToScroll")):
            await self._tab.answer(page.mouse.move(point["x"], point["y"]))
        await self._tab.answer(page.mouse.wheel(scroll.delta_x, scroll.delta_y))
        await self._tab.answer(scripts.call(page.main_frame, "nextFrame"))

    async def _goto(self, goto: act.Goto) -> None:
        url = goto.url.strip()
        if re.match(r"localhost\b|[\w-]+(\.[\w-]+)+(?<!\.html)(?<!\.php)(:\d+)?(/|$)", url):
            url = f"{'https' if self._tab.page.url.startswith('https') else 'http'}://{url}"
        with suppress(ValueError):  # The guard refuses what cannot be parsed.
            url = urljoin(self._tab.page.url, url)
        self._guarded.check_goto(url)
        await self.visit(url)

    async def _travel(self, offset: int) -> None:
        tab = self._tab
        history = await tab.answer(tab.devtools.send("Page.getNavigationHistory"))
        entries, index = history["entries"], history["currentIndex"] + offset
        first = 1 if entries[0]["url"] == "about:blank" else 0
        if not first <= index < len(entries):
            raise ActionError(f"this tab has no {'earlier' if offset < 0 else 'later'} page")
        await tab.answer(tab.devtools.send("Page.navigateToHistoryEntry", {"entryId": entries[index]["id"]}))

    async def _close_tab(self, _: act.TabClose) -> None:
        await self._tab.page.close()
        await self._window.focus(await self._window.front())

    async def _noop(self, noop: act.Noop) -> None:
        wait_ms = min(max(noop.wait_ms, 0), _LONGEST_NOOP_MS)
        with suppress(Error):  # A navigation is a change too.
            await self._tab.answer(
                scripts.call(self._tab.page.main_frame, "nextChange", wait_ms), wait_ms / 1000
            )


def _named(options: list[Node], wanted: str) -> str | None:
    return next((node.id for node in options if node.name.casefold() == wanted.strip().casefold()), None)

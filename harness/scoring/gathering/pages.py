"""Carries out page checks, in order, in the tab where the agent ended."""

import asyncio
from dataclasses import dataclass
from importlib.resources import files
from urllib.parse import urlparse

from playwright.async_api import Error as PlaywrightError

from agent.errors import BrowserError, EvaluatorError, SiteError
from harness.browser import Session
from harness.browser.tabs import reason_of
from harness.guard.urls import Address
from harness.scoring.calls import Call
from harness.scoring.checks import LAST_PAGE, PageCheck
from harness.scoring.evidence import Reading
from harness.scoring.gathering.health import healthy_pages
from harness.scoring.gathering.shop import Shop

LOAD_SECONDS = 60
SCRIPT_SECONDS = 30
EMPTY_ERROR_PAGE = "net::ERR_HTTP_RESPONSE_CODE_FAILURE"
"""Chromium refuses to show a 404 without a body. The site has still answered."""


@dataclass
class PageReader:
    session: Session
    shop: Shop
    _loaded: str | None = None
    """The address that the tab shows, if we loaded it and have not touched it since."""

    async def read(self, check: PageCheck) -> Reading:
        url = await self._url_of(check)
        if url and url != self._loaded:
            await self._load(url)
        if check.prep_actions:
            await self._prepare(check)
        return await self._locate(check)

    async def _url_of(self, check: PageCheck) -> str | None:
        if not (call := check.url_call):
            return None if check.url == LAST_PAGE else check.url
        if call.needs_shop:
            return await self.shop.latest_order_url()
        current = self.session.page.url
        # An agent that ends on a blank tab or an error page has failed; the site has not.
        return post_url(current) if current.startswith("http") else None

    async def _load(self, url: str) -> None:
        with healthy_pages(self.session):
            try:
                await self.session.page.goto(url, timeout=LOAD_SECONDS * 1000)
            except PlaywrightError as error:
                reason = self._reason(error)
                if not reason.startswith(EMPTY_ERROR_PAGE):
                    raise SiteError(f"A check could not load {Address.of(url).printable}: {reason}") from None
            await self.session.settle()
        self._loaded = url

    async def _prepare(self, check: PageCheck) -> None:
        self._loaded = None
        for script in check.prep_actions:
            if (await self._run(f"() => {script}")).error:
                break
        await self.session.settle()

    async def _locate(self, check: PageCheck) -> Reading:
        match check.locator_call:
            case None:
                return await self._run(f"() => {check.locator}" if check.locator else None)
            case Call("shopping_get_sku_latest_review_author", sku):
                return Reading(text=await self.shop.latest_review_author(sku))
            case Call("shopping_get_sku_latest_review_rating", sku):
                return Reading(text=await self.shop.latest_review_rating(sku))
            case Call(_, account):
                script = files(__package__).joinpath("member_role.js").read_text("utf-8")
                return await self._run(script, account)

    async def _run(self, script: str | None, argument: str | None = None) -> Reading:
        """The script's value as Python prints it, or the whole HTML without a script."""
        page = self.session.page
        url = self.session.conceal(Address.of(page.url).printable)
        if page.url.startswith("chrome-error:"):  # Its text names the address, which could pass a check.
            return Reading(text="", error="The tab shows the browser's own error page.")
        try:
            async with asyncio.timeout(SCRIPT_SECONDS):
                value = await (page.evaluate(script, argument) if script else page.content())
        except TimeoutError:
            raise EvaluatorError(f"A check on {url} gave no text within {SCRIPT_SECONDS} s.") from None
        except PlaywrightError as error:
            return Reading(url=url, text="", error=self._reason(error))
        # A page can hold half of a surrogate pair, which JSON records cannot.
        text = str(value).encode(errors="replace").decode()
        return Reading(url=url, text=text)

    def _reason(self, error: PlaywrightError) -> str:
        """The error's first line, unless the fault is the browser's own."""
        reason = self.session.conceal(reason_of(error))
        if self.session.page.is_closed() or reason.rstrip().endswith(("Target crashed", "Page crashed")):
            raise BrowserError(f"The tab was lost while its page was checked: {reason}") from error
        return reason


def post_url(url: str) -> str:
    """A forum post's address, given that of anything under it. Other addresses are unchanged."""
    parts = urlparse(url)
    match parts.path.split("/"):
        case ["", "f", forum, post, *_]:
            return f"{parts.scheme}://{parts.netloc}/f/{forum}/{post}/"
    return url

"""Carries out page checks, in order, in the tab where the agent ended."""

import asyncio
from dataclasses import dataclass
from importlib.resources import files
from urllib.parse import urlparse

from playwright.async_api import Error as PlaywrightError

from agent.errors import EvaluatorError
from harness.browser import Session
from harness.guard.urls import Address
from harness.scoring.calls import Call
from harness.scoring.checks import LAST_PAGE, PageCheck
from harness.scoring.evidence import Reading
from harness.scoring.gathering.health import healthy_pages, load, page_fault
from harness.scoring.gathering.shop import Shop

SCRIPT_SECONDS = 30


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
        with healthy_pages(self.session):  # A script may send the page on to one that fails.
            await load(self.session, url, "load")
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
            return Reading(url=url, text="", error=page_fault(self.session, error))
        # A page can hold half of a surrogate pair, which JSON records cannot.
        text = str(value).encode(errors="replace").decode()
        return Reading(url=url, text=text)


def post_url(url: str) -> str:
    """A forum post's address, given that of anything under it. Other addresses are unchanged."""
    parts = urlparse(url)
    match parts.path.split("/"):
        case ["", "f", forum, post, *_]:
            return f"{parts.scheme}://{parts.netloc}/f/{forum}/{post}/"
    return url

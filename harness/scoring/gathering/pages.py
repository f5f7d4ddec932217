"""Carries out page checks, in order, in the tab where the agent ended."""

import asyncio
from dataclasses import dataclass
from importlib.resources import files
from urllib.parse import urlparse

from playwright.async_api import Error as PlaywrightError

from agent.errors import BrowserError, EvaluatorError, SiteError
from harness.browser import Session
from harness.scoring.checks import LAST_PAGE, PageCheck
from harness.scoring.evidence import Reading
from harness.scoring.gathering.shop import Shop

SCRIPT_SECONDS = 30
TOO_MANY_REQUESTS = 429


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
        try:
            response = await self.session.page.goto(url)
        except PlaywrightError as error:
            raise SiteError(f"A check could not load {url}: {self._reason(error)}") from error
        if response and (response.status >= 500 or response.status == TOO_MANY_REQUESTS):
            raise SiteError(f"A check could not load {url}: the site answered {response.status}.")
        await self.session.settle()
        self._loaded = url

    async def _prepare(self, check: PageCheck) -> None:
        self._loaded = None
        for script in check.prep_actions:
            if (await self._run(f"() => {script}")).error:
                break
        await self.session.settle()

    async def _locate(self, check: PageCheck) -> Reading:
        call = check.locator_call
        if call is None:
            return await self._run(f"() => {check.locator}" if check.locator else None)
        if not call.needs_shop:
            return await self._run(
                files(__package__).joinpath("member_role.js").read_text("utf-8"), call.argument
            )
        ask = (
            self.shop.latest_review_author if call.name.endswith("author") else self.shop.latest_review_rating
        )
        return Reading(text=await ask(call.argument))

    async def _run(self, script: str | None, argument: str | None = None) -> Reading:
        """The script's value as Python prints it, or the whole HTML without a script."""
        page = self.session.page
        try:
            async with asyncio.timeout(SCRIPT_SECONDS):
                value = await (page.evaluate(script, argument) if script else page.content())
        except TimeoutError:
            raise EvaluatorError(f"A check on {page.url} gave no text within {SCRIPT_SECONDS} s.") from None
        except PlaywrightError as error:
            return Reading(url=page.url, text="", error=self._reason(error))
        # A page can hold half of a surrogate pair, which JSON records cannot.
        return Reading(url=page.url, text=str(value).encode(errors="replace").decode())

    def _reason(self, error: PlaywrightError) -> str:
        """The error's first line, unless the fault is the browser's own."""
        reason = error.message.partition("\n")[0]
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

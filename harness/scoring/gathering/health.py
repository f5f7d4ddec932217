"""Tells a site's own failure from a page that the agent got wrong."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from http import HTTPStatus
from typing import Literal

from playwright.async_api import Error, Response

from agent.errors import BrowserError, SiteError
from harness.browser import Session
from harness.browser.tabs import reason_of
from harness.guard.urls import Address

LOAD_SECONDS = 60
"""A site that has just started compiles its pages on first use."""
EMPTY_ERROR_PAGE = "net::ERR_HTTP_RESPONSE_CODE_FAILURE"
"""Chromium refuses to show a 404 without a body. The site has still answered."""


async def load(
    session: Session, url: str, until: Literal["domcontentloaded", "load"] = "domcontentloaded"
) -> bool:
    """Whether the site has this page. By default it waits for no image: a map's tiles may never come."""
    async with navigating(session, url):
        response = await session.page.goto(url, wait_until=until, timeout=LOAD_SECONDS * 1000)
        return response is None or response.status < HTTPStatus.BAD_REQUEST
    return False


@asynccontextmanager
async def navigating(session: Session, url: str) -> AsyncIterator[None]:
    """Raises SiteError if the site fails or cannot be reached. A 404, even an empty one, is an answer."""
    with healthy_pages(session):
        try:
            yield
        except Error as error:
            reason = page_fault(session, error)
            if not reason.startswith(EMPTY_ERROR_PAGE):
                raise SiteError(f"Could not load {Address.of(url).printable}: {reason}") from None
            await session.settle()  # Or else the browser's error page would interrupt the next load.


def page_fault(session: Session, error: Error) -> str:
    """The error's first line, unless the fault is the browser's own."""
    reason = session.conceal(reason_of(error))
    if session.page.is_closed() or reason.rstrip().endswith(("Target crashed", "Page crashed")):
        raise BrowserError(f"The tab was lost while its page was checked: {reason}") from error
    return reason


@contextmanager
def healthy_pages(session: Session) -> Iterator[None]:
    """Raises SiteError if this block leaves a tab on a server's error. A 404 is no such error."""
    latest = {}

    def note(response: Response) -> None:
        with suppress(Error):  # A popup's first response has no frame yet.
            if response.request.is_navigation_request() and not response.frame.parent_frame:
                latest[response.frame] = response

    session.context.on("response", note)
    try:
        yield
    finally:
        session.context.remove_listener("response", note)
    for response in latest.values():
        if (
            response.status >= HTTPStatus.INTERNAL_SERVER_ERROR
            or response.status == HTTPStatus.TOO_MANY_REQUESTS
        ):
            raise SiteError(f"{Address.of(response.url).printable} answered {response.status}.")

"""Tells a site's own failure from a page that the agent got wrong."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus

from playwright.async_api import Error, Response

from agent.errors import SiteError
from harness.browser import Session
from harness.guard.urls import Address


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

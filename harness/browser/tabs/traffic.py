"""The requests of a step: their summary, and those that the page's own script cannot follow."""

from collections.abc import Callable

from playwright.async_api import BrowserContext, Request, Response

from agent.records import Exchange
from harness.browser.tabs.pending import Pending
from harness.guard.urls import Address

_SUMMARISED = frozenset({"document", "xhr", "fetch", "ping", "eventsource"})
_AWAITED = frozenset({"document", "script", "stylesheet"})
_MOST_EXCHANGES = 100


class Traffic:
    def __init__(
        self,
        context: BrowserContext,
        pending: Pending,
        on_download: Callable[[], None],
        note: Callable[[str], None],
    ) -> None:
        self._pending = pending
        self._on_download = on_download
        self._note = note
        self._statuses: dict[Request, int | None] = {}
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", pending.done)
        context.on("requestfailed", self._on_failure)

    def drain(self, conceal: Callable[[str], str]) -> list[Exchange]:
        statuses, self._statuses = self._statuses, {}
        exchanges = []
        for request, status in statuses.items():
            address = Address.of(request.url)
            origin, path = conceal(address.origin), conceal(address.printable_path)
            exchanges.append(Exchange(method=request.method, origin=origin, path=path, status=status))
        return exchanges

    def _on_request(self, request: Request) -> None:
        if not request.url.startswith("http"):
            return
        if request.resource_type in _AWAITED:
            self._pending.add(request)
        if request.resource_type in _SUMMARISED and len(self._statuses) < _MOST_EXCHANGES:
            self._statuses[request] = None

    def _on_response(self, response: Response) -> None:
        if response.request in self._statuses:
            self._statuses[response.request] = response.status

    def _on_failure(self, request: Request) -> None:
        if request.resource_type == "document" and request in self._pending:
            if request.failure != "net::ERR_ABORTED":
                self._note(f"A page could not be loaded: {request.failure}.")
            elif self._statuses.get(request) == 200:  # How a page that turns out to be a file ends.
                self._on_download()
        self._pending.done(request)

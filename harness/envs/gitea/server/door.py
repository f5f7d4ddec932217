"""One address in front of every episode's server, so that URLs read the same in every arm and every run."""

import asyncio
import re
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Self

COOKIE = "forelook_site"
PORTS = (*range(3300, 3320), 0)
"""The first that is free. 0 lets the system choose."""
NO_SUCH_SITE = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


@dataclass
class Route:
    """Leads whoever sends `key` in the cookie to one server."""

    port: int
    key: str = field(default_factory=secrets.token_hex)
    only_read: bool = True
    """Whether every request so far was a GET."""


class Door:
    """Relays bytes. A browser context never shares a connection, so the first request decides the route."""

    async def __aenter__(self) -> Self:
        self._routes: dict[str, Route] = {}
        self._connections: dict[asyncio.Task[None], Route | None] = {}
        for port in PORTS:
            with suppress(OSError):
                self._server = await asyncio.start_server(self._accept, "127.0.0.1", port)
                break
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    @contextmanager
    def route(self, port: int) -> Iterator[Route]:
        route = Route(port)
        self._routes[route.key] = route
        try:
            yield route
        finally:
            del self._routes[route.key]
            for connection, taken in self._connections.items():
                if taken is route:
                    connection.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = asyncio.create_task(self._serve(reader, writer))
        self._connections[connection] = None
        connection.add_done_callback(self._connections.pop)
        connection.add_done_callback(lambda _: writer.close())

    async def _serve(self, browser: asyncio.StreamReader, to_browser: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError):
            head = await browser.readuntil(b"\r\n\r\n")
            key = re.search(rf"^cookie:.*\b{COOKIE}=(\w+)", head.decode("latin-1"), re.I | re.M)
            route = self._routes.get(key[1]) if key else None
            if route is None:
                to_browser.write(NO_SUCH_SITE)
                return
            connection = asyncio.current_task()
            assert connection is not None
            self._connections[connection] = route
            gitea, to_gitea = await asyncio.open_connection("127.0.0.1", route.port)
            with closing(to_gitea):
                await asyncio.gather(_relay(browser, to_gitea, head, route), _relay(gitea, to_browser))


async def _relay(
    source: asyncio.StreamReader, sink: asyncio.StreamWriter, first: bytes = b"", watched: Route | None = None
) -> None:
    with closing(sink):
        chunk = first or await source.read(1 << 18)
        while chunk:
            # Browsers wait for each reply, so a request always starts a chunk.
            if watched and not chunk.startswith(b"GET "):
                watched.only_read = False
            sink.write(chunk)
            await sink.drain()
            chunk = await source.read(1 << 18)

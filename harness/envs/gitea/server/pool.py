"""Gives each episode a pristine, signed-in Gitea of its own, made ready in the background."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from agent.errors import SiteError
from harness.envs.gitea.server.door import COOKIE, Door, Route
from harness.envs.gitea.server.process import Server, storage_state


@dataclass(frozen=True)
class Site:
    url: str
    storage_state: dict[str, Any]
    """For a browser context. Its cookies are the only way to this site."""


@dataclass(frozen=True)
class _Ready:
    server: Server
    cookies: dict[str, str]
    fingerprint: bytes


class Pool:
    """Runs one server for each episode in flight, and a spare."""

    def __init__(self, binary: Path, state: Path, user: str, password: str) -> None:
        self._binary, self._state, self._account = binary, state, (user, password)
        self._servers: set[Server] = set()
        self._coming: list[asyncio.Task[_Ready]] = []

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            self._door = await stack.enter_async_context(Door())
            stack.push_async_callback(self._stop_all)
            self.url = self._door.url
            self._coming.append(asyncio.create_task(self._boot()))
            # A Gitea that cannot start should stop the run, and not fail each episode.
            await self._coming[0]
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    @asynccontextmanager
    async def lease(self) -> AsyncIterator[Site]:
        coming = next((each for each in self._coming if each.done()), self._coming[0])
        self._coming.remove(coming)
        if not self._coming:
            self._coming.append(asyncio.create_task(self._boot()))
        ready = await coming
        with self._door.route(ready.server.port) as route:
            try:
                yield Site(self.url, storage_state(ready.cookies | {COOKIE: route.key}))
            finally:
                self._coming.append(asyncio.create_task(self._renew(ready, route)))

    async def _renew(self, used: _Ready, route: Route) -> _Ready:
        """A write may still be under way, so a server that was sent one is replaced whatever its state."""
        if route.only_read and await asyncio.to_thread(used.server.fingerprint) == used.fingerprint:
            with suppress(SiteError):
                return await self._sign_in(used.server)
        await used.server.stop()
        self._servers.remove(used.server)
        return await self._boot()

    async def _boot(self) -> _Ready:
        server = Server(self._binary, self._state, url=self.url)
        await server.start()
        self._servers.add(server)
        return await self._sign_in(server)

    async def _sign_in(self, server: Server) -> _Ready:
        cookies = await server.sign_in(*self._account)
        return _Ready(server, cookies, await asyncio.to_thread(server.fingerprint))

    async def _stop_all(self) -> None:
        for coming in self._coming:
            coming.cancel()
        await asyncio.gather(*self._coming, return_exceptions=True)
        await asyncio.gather(*(server.stop() for server in self._servers))

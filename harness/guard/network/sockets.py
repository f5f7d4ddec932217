"""Stops WebSockets, which the DevTools protocol cannot hold.

A context gets a proxy that leads nowhere, and everything but the forbidden WebSockets bypasses it.
That holds in every frame and worker, and no script in the page can undo it.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress

from playwright.async_api import ProxySettings

from harness.guard.rules import Rules
from harness.guard.urls import Address


@asynccontextmanager
async def dead_end(rules: Rules, on_refusal: Callable[[Address], None]) -> AsyncIterator[ProxySettings]:
    async def refuse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError, asyncio.IncompleteReadError):
            method, _, rest = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").partition(" ")
            if method == "CONNECT":
                # A tunnel request names only a host and a port.
                target = rest.partition(" ")[0]
                on_refusal(Address.of(f"{'wss' if target.endswith(':443') else 'ws'}://{target}"))
            writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")

    origins = () if rules.read_only else map(Address.of, rules.origins)
    own = [address for address in origins if address.is_web and rules.in_sandbox(address)]
    allowed = [f"{address.scheme.replace('http', 'ws')}://{address.host}:{address.port}" for address in own]
    # Chromium exempts loopback from a proxy unless told otherwise, and later rules win.
    bypass = ",".join(["<-loopback>", "http://*", "https://*", *allowed])
    with closing(await asyncio.start_server(refuse, "127.0.0.1", 0)) as server:
        yield ProxySettings(server=f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", bypass=bypass)

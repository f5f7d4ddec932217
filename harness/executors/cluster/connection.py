"""Joins a Ray cluster, or starts a private one on loopback."""

import asyncio
import logging
import os
import secrets
import socket
import sys
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from typing import Any
from unittest.mock import patch

from agent.errors import SetupError
from harness.guard.urls import Address

_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_AUTO_CONNECT": "0", "RAY_IGNORE_UNHANDLED_ERRORS": "1"}
# Ray otherwise swaps a loopback address for the machine's own, and listens on every interface.
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
# Episodes send only small messages. Ray's default would reserve 30% of the memory.
_OBJECT_STORE_BYTES = 256 * 2**20
_CONNECT_SECONDS = 10


@asynccontextmanager
async def connected(address: str | None) -> AsyncIterator[None]:
    address = address or os.environ.get("RAY_ADDRESS") or "local"
    loop = asyncio.get_running_loop()
    # Off the main thread Ray leaves our signal handlers alone. Its processes die with the thread.
    with ThreadPoolExecutor(1) as thread:
        try:
            await loop.run_in_executor(thread, _join, address)
            yield
        finally:
            await loop.run_in_executor(thread, _leave)


@contextmanager
def on_loopback() -> Iterator[None]:
    """Ray nodes that start within this talk to no other machine. Enter it before Ray is imported."""
    os.environ.update(_QUIET | _LOOPBACK)
    from ray._private.node import Node

    # Even with the dashboard and usage statistics off, this server asks the clouds' metadata services.
    with patch.object(Node, "start_api_server"):
        yield


def _join(address: str) -> None:
    if address == "local":
        # Other users of this machine could otherwise run code through Ray's ports.
        os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))
        with on_loopback():
            _init(address, include_dashboard=False, object_store_memory=_OBJECT_STORE_BYTES)
        return
    os.environ.update(_QUIET)
    if address != "auto":
        head = Address.of(f"http://{address}")
        _require_listener(head)
        if head.host in ("localhost", "127.0.0.1"):
            os.environ.update(_LOOPBACK)
    _init(address)


def _require_listener(head: Address) -> None:
    """Ray would go on trying for minutes."""
    try:
        socket.create_connection((head.host, head.port), _CONNECT_SECONDS).close()
    except OSError as error:
        raise SetupError(
            f"No Ray cluster answers at {head.host}:{head.port} ({error.strerror or error}). Start it, "
            "correct ray.address, or leave that out to use this machine alone."
        ) from None


def _init(address: str, **options: Any) -> None:
    import ray
    from ray.exceptions import RayError

    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR, **options)
    except (RayError, OSError, RuntimeError, ValueError) as error:
        raise SetupError(f"Ray could not start on ray.address={address}: {error}") from None


def _leave() -> None:
    if ray := sys.modules.get("ray"):
        ray.shutdown()

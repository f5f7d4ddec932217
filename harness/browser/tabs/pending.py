"""What a step is still waiting for."""

import asyncio
import math
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress


class Pending:
    """A set whose members leave when they are done, or when the time allowed for them is up."""

    def __init__(self) -> None:
        self._expiries: dict[Hashable, float] = {}
        self._changed = asyncio.Event()
        self.last_done = 0.0

    def add(self, key: Hashable, seconds: float = math.inf) -> None:
        self._expiries[key] = time.time() + seconds

    def done(self, key: Hashable) -> None:
        if self._expiries.pop(key, None) is not None:
            self.last_done = time.time()
            self._changed.set()

    def keep_only(self, wanted: Callable[[Hashable], bool]) -> None:
        self._expiries = {key: expiry for key, expiry in self._expiries.items() if wanted(key)}
        self._changed.set()

    def __contains__(self, key: Hashable) -> bool:
        return self._expiries.get(key, 0) > time.time()

    def __iter__(self) -> Iterator[Hashable]:
        return (key for key in self._expiries if key in self)

    async def wait(self, deadline: float, busy: Callable[[], bool]) -> None:
        """Until `busy()`, which depends on the members, is false."""
        while busy() and (now := time.time()) < deadline:
            self._changed.clear()
            soonest = min([deadline, *(expiry for expiry in self._expiries.values() if expiry > now)])
            with suppress(TimeoutError):
                async with asyncio.timeout(soonest - now):
                    await self._changed.wait()

"""An episode's time limits, which do not count a model's failed calls or the waits to retry them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Clock:
    def __init__(self) -> None:
        self._limit: asyncio.Timeout | None = None
        self._excused_until = 0.0

    @asynccontextmanager
    async def limit(self, seconds: float) -> AsyncIterator[asyncio.Timeout]:
        """When time is up, the block just ends."""
        limit = asyncio.timeout(seconds)
        try:
            async with limit as self._limit:
                yield limit
        except TimeoutError:
            if not limit.expired():
                raise
        finally:
            self._limit = None

    def excuse(self, past: float = 0, coming: float = 0) -> None:
        """Does not count the last `past` seconds, or the next `coming`. Spells that overlap count once."""
        now = asyncio.get_running_loop().time()
        extra = now + coming - max(now - past, self._excused_until)
        if extra > 0 and self._limit and not self._limit.expired():
            self._excused_until = now + coming
            self._limit.reschedule((self._limit.when() or now) + extra)

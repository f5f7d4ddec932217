"""An episode's time limits, which stand still while it waits to retry a model."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Clock:
    def __init__(self) -> None:
        self._limit: asyncio.Timeout | None = None
        self._paused_until = 0.0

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

    def pause(self, seconds: float) -> None:
        """Pauses that overlap count once."""
        now = asyncio.get_running_loop().time()
        extra = now + seconds - max(now, self._paused_until)
        if extra > 0 and self._limit and not self._limit.expired():
            self._paused_until = now + seconds
            self._limit.reschedule((self._limit.when() or now) + extra)

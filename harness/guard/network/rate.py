"""Spaces out requests to each origin, over all the episodes that share a Chromium."""

from time import monotonic


class RateLimiter:
    """A token bucket per origin that holds one second's worth of requests, and at least one."""

    def __init__(self) -> None:
        self._full_at: dict[str, float] = {}

    def reserve(self, origin: str, rate: float, patience: float) -> float | None:
        """Seconds to wait for a turn, or None, with no turn taken, if that is more than `patience`."""
        now = monotonic()
        if origin not in self._full_at:
            self._full_at = {known: moment for known, moment in self._full_at.items() if moment > now}
        full_at = max(self._full_at.get(origin, now), now) + 1 / rate
        wait = max(full_at - now - max(1, 1 / rate), 0)
        if wait > patience:
            return None
        self._full_at[origin] = full_at
        return wait

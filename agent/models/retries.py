"""The one retry layer."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_random_exponential

from agent.errors import RateLimitError, SetupError, TransientModelError
from agent.records import Span
from agent.records.accounts import report

_BACKOFF = wait_random_exponential(multiplier=0.5, max=30)
_PATIENCE_SECONDS = 3600


class Retrier:
    """A fault uses up an attempt. A rate limit does not: it holds back the role's other requests too."""

    def __init__(self, role: str, attempts: int) -> None:
        self._role = role
        self._attempts = attempts
        self._not_before = 0.0

    async def run[T](self, attempt: Callable[[], Awaitable[T]]) -> T:
        faults = 0

        def exhausted(state: RetryCallState) -> bool:
            nonlocal faults
            error = _error(state)
            if (state.seconds_since_start or 0) + error.retry_after > _PATIENCE_SECONDS:
                raise SetupError(f"The {self._role} must wait for over an hour. Resume later. ({error})")
            faults += not isinstance(error, RateLimitError)
            return faults >= self._attempts

        async def when_allowed() -> T:
            await self._sleep(self._not_before - monotonic())
            return await attempt()

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(TransientModelError),
            stop=exhausted,
            wait=self._wait,
            sleep=self._sleep,
            reraise=True,
        )
        return await retrying(when_allowed)

    def _wait(self, state: RetryCallState) -> float:
        error = _error(state)
        seconds = error.retry_after + _BACKOFF(state)
        if isinstance(error, RateLimitError):
            self._not_before = max(self._not_before, monotonic() + seconds)
        return seconds

    async def _sleep(self, seconds: float) -> None:
        if seconds > 0:
            report(Span(kind="wait", role=self._role, name="retry", seconds=seconds))
            await asyncio.sleep(seconds)


def _error(state: RetryCallState) -> TransientModelError:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, TransientModelError)
    return error

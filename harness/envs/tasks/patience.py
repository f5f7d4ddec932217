"""Waits out a site's passing failure."""

from collections.abc import Awaitable, Callable

import tenacity

from agent.errors import SiteError

LONGEST_PAUSE_SECONDS = 15


class LoginError(SiteError):
    """The site works, but does not let us in."""

    cause = "login"


async def patiently[T](attempt: Callable[[], Awaitable[T]], seconds: float) -> T:
    """Tries again while a site fails. A refused login gets one more try, as more would lock the account."""
    refusals = 0

    def is_spent(state: tenacity.RetryCallState) -> bool:
        nonlocal refusals
        refusals += isinstance(state.outcome and state.outcome.exception(), LoginError)
        return refusals > 1 or (state.attempt_number > 1 and (state.seconds_since_start or 0) >= seconds)

    async for trial in tenacity.AsyncRetrying(
        retry=tenacity.retry_if_exception_type(SiteError),
        stop=is_spent,
        wait=tenacity.wait_exponential(multiplier=min(seconds / 10, 1), max=LONGEST_PAUSE_SECONDS),
        reraise=True,
    ):
        with trial:
            result = await attempt()
    return result

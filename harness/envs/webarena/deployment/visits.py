"""Browser sessions on the deployment, each with a login of its own."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import tenacity
from playwright.async_api import Error as PlaywrightError

from agent.errors import SiteError
from harness.browser import Browser, Session
from harness.browser.tabs import reason_of
from harness.envs.webarena.deployment.cookies import Cookies, clash, keep_apart
from harness.envs.webarena.deployment.login import LOGINS, LoginError
from harness.guard import Rules
from harness.guard.urls import Address

T = TypeVar("T")

LONGEST_PAUSE_SECONDS = 15


@dataclass(frozen=True)
class Deployment:
    browser: Browser
    urls: Mapping[str, str]
    headers: Mapping[str, str] = field(repr=False)

    @asynccontextmanager
    async def session(
        self, sites: Sequence[str], logins: Mapping[str, Cookies], init_script: str | None = None
    ) -> AsyncIterator[Session]:
        """It can reach only `sites`, so the scheduler's locks cover all that it might change."""
        jars: dict[str, Cookies] = {}
        for site, cookies in logins.items():
            origin = Address.of(self.urls[site]).origin
            jars[origin] = [*jars.get(origin, ()), *cookies]
        rules = Rules(
            origins=[self.urls[site] for site in sites], hidden=[login.password for login in LOGINS.values()]
        )
        state = {"cookies": [cookie for jar in jars.values() for cookie in jar], "origins": []}
        async with self.browser.session(
            rules, storage_state=state, headers=self.headers, init_script=init_script
        ) as session:
            if clash(jars):
                await keep_apart(session.context, jars)
            yield session

    @asynccontextmanager
    async def visit(self, site: str, cookies: Cookies = ()) -> AsyncIterator[Session]:
        """A session for our own errands, in which a page that misbehaves is the site's fault."""
        async with self.session([site], {site: cookies}) as session:
            try:
                yield session
            except PlaywrightError as error:
                # Not chained, because Playwright's call log quotes what was typed.
                raise SiteError(
                    f"{self.urls[site]} did not answer as expected: {reason_of(error)}."
                ) from None

    async def sign_in(self, site: str) -> Cookies:
        """A new, verified login. It is made apart, so the agent's tab never holds the form or its history."""
        async with self.visit(site) as session:
            await LOGINS[site].sign_in(session, self.urls[site])
            return await session.context.cookies()


async def patiently(attempt: Callable[[], Awaitable[T]], seconds: float) -> T:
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

"""Browser sessions on the deployment, each with a login of its own."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from playwright.async_api import Error as PlaywrightError

from agent.errors import SiteError
from harness.browser import Browser, Session
from harness.browser.tabs import reason_of
from harness.envs.tasks.patience import LoginError
from harness.envs.webarena.deployment.cookies import Cookies, clash, keep_apart
from harness.envs.webarena.deployment.login import LOGINS
from harness.guard import Rules
from harness.guard.urls import Address


class SharedCookieError(LoginError):
    """Each login works, but not both at once."""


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
        jars = {self._origin(site): cookies for site, cookies in logins.items()}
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

    async def logins(self, sites: Sequence[str]) -> dict[str, Cookies]:
        """New logins to all of `sites`. Those on one origin share a jar, which is under the first's name."""
        groups: dict[str, list[str]] = {}
        for site in filter(LOGINS.__contains__, sites):
            groups.setdefault(self._origin(site), []).append(site)
        return {group[0]: await self.sign_in(*group) for group in groups.values()}

    async def sign_in(self, *sites: str) -> Cookies:
        """Verified, and made apart, so that the agent's tab never holds the form or its history."""
        async with self.visit(sites[0]) as session:
            for site in sites:
                await LOGINS[site].sign_in(session, self.urls[site])
            for site in sites[:-1]:
                if not await LOGINS[site].is_signed_in(session, self.urls[site]):
                    raise SharedCookieError(
                        f"Signing in to {sites[-1]} ends the login to {site}, since they share a cookie on "
                        f"{self._origin(site)}. Give each site its own port or host name."
                    )
            return await session.context.cookies()

    def _origin(self, site: str) -> str:
        return Address.of(self.urls[site]).origin

"""Signs in through each site's own form, with the accounts that WebArena publishes."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field

from playwright.async_api import Locator, Page

from agent.errors import SiteError
from harness.browser import Session
from harness.envs.tasks.patience import LoginError
from harness.guard.urls import Address
from harness.scoring.gathering.health import LOAD_SECONDS, load, navigating
from harness.scoring.gathering.shop import PUBLISHED_ADMIN

Form = tuple[Locator, Locator, Locator]
"""The user's field, the password's field and the button."""


@dataclass(frozen=True)
class Login:
    site: str
    user: str
    published_password: str = field(repr=False)
    form_path: str
    form: Callable[[Page], Form]
    proof_path: str
    """A page that only someone signed in can see."""
    proof_text: str = ""
    """What that page then holds. Without it, the proof is that the page does not redirect."""

    @property
    def variable(self) -> str:
        return f"WA_{self.site.upper()}_PASSWORD"

    @property
    def password(self) -> str:
        return os.environ.get(self.variable) or self.published_password

    async def sign_in(self, session: Session, url: str) -> None:
        page = session.page
        await load(session, url + self.form_path)
        await page.wait_for_load_state(timeout=LOAD_SECONDS * 1000)  # Magento's form needs its scripts.
        user, password, button = (locator.first for locator in self.form(page))
        # A deployment that signs in by header shows no form.
        has_form = await user.count() > 0
        if has_form:
            await user.fill(self.user)
            await password.fill(self.password)
            async with navigating(session, url), page.expect_navigation(wait_until="domcontentloaded"):
                await button.click()
        if await self.is_signed_in(session, url):
            return
        if not has_form:  # No password was tried, so this can be waited for.
            raise SiteError(
                f"{url}{self.form_path} shows no login form. If the site has just started, wait; otherwise "
                f"check that it is the {self.site} site."
            )
        raise LoginError(
            f"{url} did not accept the login of {self.user}. If its password is not WebArena's, set "
            f"{self.variable}; if the account is locked, reset the site."
        )

    async def is_signed_in(self, session: Session, url: str) -> bool:
        await load(session, url + self.proof_path)
        path = Address.of(session.page.url).path
        if "/system_account" in path:
            raise LoginError(
                f"{url} demands a new password. In its container, run bin/magento config:set with "
                "admin/security/password_is_forced 0 and admin/security/password_lifetime 0."
            )
        if self.proof_text:
            return Address.of(session.page.url).is_web and self.proof_text in await session.page.content()
        return path.rstrip("/").endswith(self.proof_path.rstrip("/"))


def _labelled(user: str, button: str, exact: bool = False) -> Callable[[Page], Form]:
    return lambda page: (
        page.get_by_label(user, exact=exact),
        page.get_by_label("Password", exact=exact),
        page.get_by_role("button", name=button),
    )


def _gitlab_form(page: Page) -> Form:
    by_id = page.get_by_test_id
    return by_id("username-field"), by_id("password-field"), by_id("sign-in-button")


LOGINS = {
    login.site: login
    for login in (
        Login(
            "shopping",
            "emma.lopez@gmail.com",
            "Password.123",
            "/customer/account/login/",
            _labelled("Email", "Sign In", exact=True),
            "/wishlist/",
        ),
        Login(
            "shopping_admin",
            *PUBLISHED_ADMIN,
            "",
            _labelled("Username", "Sign in"),
            "/dashboard",
            "Dashboard",
        ),
        Login(
            "reddit",
            "MarvelsGrantMan136",
            "test1234",
            "/login",
            _labelled("Username", "Log in"),
            "/user/MarvelsGrantMan136/account",
            "Delete",
        ),
        Login("gitlab", "byteblaze", "hello1234", "/users/sign_in", _gitlab_form, "/-/profile"),
    )
}

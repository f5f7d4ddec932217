"""Looks for the faults that WebArena's deployments are known to have.

Each check gives a few words on what it found, or raises SiteError with the remedy.
"""

import re
from http import HTTPStatus

import httpx2
from playwright.async_api import Locator
from playwright.async_api import TimeoutError as PlaywrightTimeout

from agent.errors import SiteError
from harness.envs.webarena.deployment.login import LOGINS
from harness.envs.webarena.deployment.visits import Deployment
from harness.guard.urls import Address
from harness.scoring.gathering.health import LOAD_SECONDS, load

MOST_REDIRECTS = 10
SEARCH_SECONDS = 30
ROUTE_SECONDS = 30
CATEGORY = "/beauty-personal-care.html"
EMPTY_CATEGORY = "find products matching the selection"
PLACE = "Carnegie Mellon University"
ROUTE = "40.444%2C-79.943%3B40.441%2C-79.996"
"""From that university to the centre of Pittsburgh."""
ROUTERS = ("car", "bike", "foot")
UNUSUAL_MAP = "not OpenStreetMap's usual page, so search and routing are untested"


async def check_site(deployment: Deployment, site: str) -> str:
    url = deployment.urls[site]
    front = await front_page(deployment, site)
    if site == "gitlab" and (own := re.search(r'gon\.gitlab_url="([^"]+)"', front.text)):
        _require_same_site(site, url, own[1].replace("\\", ""), "links")
    remarks = [] if front.is_success else ["no front page (404)"]
    if site == "shopping":
        remarks.append(await _check_catalogue(deployment))
    if site == "map":
        remarks.append(await _check_map(deployment))
    return "; ".join([url, *remarks])


async def logins_coexist(deployment: Deployment, site: str) -> bool:
    """Whether a login outlives the next. By default, Magento allows its admin one at a time."""
    first = await deployment.sign_in(site)
    await deployment.sign_in(site)
    async with deployment.visit(site, first) as session:
        return await LOGINS[site].is_signed_in(session, deployment.urls[site])


async def front_page(deployment: Deployment, site: str) -> httpx2.Response:
    """Redirects are followed by hand, so that the extra headers go to no other site."""
    url = deployment.urls[site]
    # Like the browser, it uses no proxy.
    async with httpx2.AsyncClient(headers=deployment.headers, timeout=LOAD_SECONDS, trust_env=False) as http:
        try:
            response = await http.get(url)
            for _ in range(MOST_REDIRECTS):
                if response.next_request is None:
                    break
                _require_same_site(site, url, str(response.next_request.url), "redirects")
                response = await http.send(response.next_request)
        except httpx2.HTTPError as error:
            raise SiteError(
                f"{url} cannot be reached ({type(error).__name__}). Start the site, or correct its address."
            ) from error
    if response.is_server_error:
        raise SiteError(
            f"{url} answered {response.status_code}. If it has just started, wait: GitLab takes about five "
            "minutes. Otherwise read its container's log."
        )
    # The map's tasks all start on its front page. Elsewhere, the login shows whether the address is right.
    if not response.is_success and (response.status_code != HTTPStatus.NOT_FOUND or site == "map"):
        raise SiteError(
            f"{url} answered {response.status_code}. Check its address; for a token, see env.headers_file."
        )
    return response


def _require_same_site(site: str, url: str, target: str, verb: str) -> None:
    if (elsewhere := Address.of(target).origin) != (origin := Address.of(url).origin):
        raise SiteError(
            f"{url} {verb} to {elsewhere}. Set the site's own base URL to {origin} (docs/webarena.md shows "
            f"how), or, if that other address is yours, use it for {site.upper()}."
        )


async def _check_catalogue(deployment: Deployment) -> str:
    async with deployment.visit("shopping") as session:
        if not await load(session, deployment.urls["shopping"] + CATEGORY):
            return f"catalogue untested, since it has no {CATEGORY}"
        if await session.page.get_by_text(EMPTY_CATEGORY).count():
            raise SiteError(
                "The shop's categories are empty. If it has just started, wait for its search engine; "
                "otherwise run bin/magento indexer:reindex and cache:flush in its container."
            )
    return "its sample category is not empty"


async def _check_map(deployment: Deployment) -> str:
    """Through the page, since search and routing are other servers, at addresses that only it knows."""
    url = deployment.urls["map"]
    async with deployment.visit("map") as session:
        await load(session, url)
        if not await session.page.locator(".directions_form").count():
            return UNUSUAL_MAP
        sidebar = session.page.locator("#sidebar_content")
        if not await load(session, f"{url}/search?query={PLACE}"):
            return UNUSUAL_MAP
        found = sidebar.get_by_role("link", name=PLACE)
        await _expect(found, SEARCH_SECONDS, f"search finds no {PLACE}", "Nominatim")
        for router in ROUTERS:
            if not await load(session, f"{url}/directions?engine=fossgis_osrm_{router}&route={ROUTE}"):
                return "search works; routing untested, since it has no /directions"
            found = sidebar.get_by_text("Distance:")
            await _expect(found, ROUTE_SECONDS, f"{router} routing gives no route", "OSRM")
    return "search and routing work"


async def _expect(result: Locator, seconds: float, fault: str, server: str) -> None:
    try:
        await result.first.wait_for(state="attached", timeout=seconds * 1000)
    except PlaywrightTimeout:
        raise SiteError(
            f"The map's {fault}. Check that its {server} server runs, and that the map points to it. "
            "Or leave out the map's tasks with 'env.sites=[shopping,shopping_admin,reddit,gitlab]'."
        ) from None

"""Where WebArena's sites are, from the settings or the variables that its users already have."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from agent.errors import SetupError
from harness.envs.tasks.placeholders import site_urls
from harness.envs.tasks.spec import placeholder
from harness.guard.urls import Address

DESCRIPTIONS = {
    "shopping": "the shop",
    "shopping_admin": "the shop's admin panel",
    "reddit": "the forum (Reddit)",
    "gitlab": "GitLab",
    "map": "the map",
    "wikipedia": "Wikipedia",
}
USUAL_URLS = {
    "shopping": "http://localhost:7770",
    "shopping_admin": "http://localhost:7780/admin",
    "reddit": "http://localhost:9999",
    "gitlab": "http://localhost:8023",
    "map": "http://localhost:3000",
    "wikipedia": "http://localhost:8888",
}
LANDING_PAGES = {"reddit": "/forums/all", "gitlab": "/explore"}
"""WebArena's home page links to these, so users copy them with the site's address."""
DEPLOYMENT_PAGE = "https://github.com/web-arena-x/webarena/blob/main/environment_docker/README.md"


def find_sites(configured: Mapping[str, str], needed: Collection[str]) -> dict[str, str]:
    """The base URL of every site that has one. Only the `needed` ones must."""
    given = {site.lower(): url for site, url in configured.items()}
    if unknown := given.keys() - DESCRIPTIONS.keys():
        raise SetupError(f"env.urls.{min(unknown)} is not a site. The sites are {', '.join(DESCRIPTIONS)}.")
    urls: dict[str, str] = {}
    faults: list[str] = []
    for site in DESCRIPTIONS:
        try:
            found = site_urls([site], {site: given[site]} if site in given else {})
        except SetupError as error:  # Such as BrowserGym's `todo`, for a site that is not deployed.
            faults += [str(error)] if site in needed else []
        else:
            if found:
                urls[site] = _base_url(site, found[placeholder(site)])
    if missing := [site for site in DESCRIPTIONS if site in needed and site not in urls]:
        raise SetupError("\n".join([*faults, _how_to_set(missing, urls)]))
    return urls


def _base_url(site: str, url: str) -> str:
    """Spelled as the browser spells it, because checks compare addresses as text."""
    address = Address.of(url.strip())
    path = address.path.rstrip("/").removesuffix(LANDING_PAGES.get(site, ""))
    return address.origin + (path or ("/admin" if site == "shopping_admin" else ""))


def _how_to_set(missing: Collection[str], deployed: Collection[str]) -> str:
    lines = [
        "WebArena-Lite runs on your own deployment of WebArena's sites. Set each address, for example:",
        *(f"  export {site.upper()}={USUAL_URLS[site]}" for site in missing),
        "The same names with WA_ in front work too, and so does env.urls.<site>=URL.",
        f"To deploy the sites, see docs/webarena.md and {DEPLOYMENT_PAGE}",
    ]
    if deployed:
        lines.append(
            f"To run only the tasks on the sites that are set, add 'env.sites=[{','.join(deployed)}]'."
        )
    else:
        lines.append("With no deployment, try +env=miniwob or +env=gitea, which run on this machine.")
    return "\n".join(lines)


def extra_headers(file: Path | None) -> dict[str, str]:
    """Those in `file`, or else in the file that BrowserGym's variable names."""
    name = file or os.environ.get("PW_EXTRA_HEADERS")
    if not name:
        return {}
    source = "env.headers_file" if file else "PW_EXTRA_HEADERS"
    try:
        return TypeAdapter(dict[str, str]).validate_json(Path(name).expanduser().read_text("utf-8-sig"))
    except OSError, UnicodeDecodeError, ValidationError:
        # Neither the value nor the cause is shown, since either may hold a token.
        raise SetupError(f'{source} must name a JSON file such as {{"Header-Name": "value"}}.') from None

"""Finds the URL behind each placeholder, in the settings or in WebArena's usual variables."""

import os
from collections.abc import Collection, Mapping, Sequence

from agent.errors import SetupError
from harness.envs.tasks.spec import TaskSpec, placeholder
from harness.guard.urls import Address


def site_urls(sites: Collection[str], configured: Mapping[str, str]) -> dict[str, str]:
    """The URLs of `configured`, and of those `sites` that a variable gives, by placeholder."""
    found = {}
    for name in (placeholder(site).strip("_") for site in sites):
        if variable := next(
            (each for each in (f"WA_{name}", name) if os.environ.get(each, "").strip()), None
        ):
            found[placeholder(name)] = (f"The variable {variable}", os.environ[variable])
    found |= {placeholder(site): (f"env.urls.{site}", url) for site, url in configured.items()}
    for source, url in found.values():
        if not (Address.of(url).is_web and "://" in url):
            raise SetupError(f"{source} must be a full URL, such as http://localhost:8023.")
    return {site: url for site, (_, url) in found.items()}


def require_filled(specs: Sequence[TaskSpec]) -> None:
    unset: dict[str, str] = {}
    for spec in specs:
        for name in sorted(spec.placeholders - unset.keys()):
            site, field = name.strip("_"), "start_url" if name in spec.start_url else "eval"
            field = "intent" if name in spec.intent else field
            unset[name] = (
                f"task {spec.task_id}: {field}: {name} has no URL; "
                f"give env.urls.{site.lower()}=URL, or set the variable {site} or WA_{site}"
            )
    if unset:
        raise SetupError("\n  ".join(["Some of the tasks' sites are not set:", *unset.values()]))

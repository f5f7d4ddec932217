"""The jobs behind each row of the table."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from benchmarks.browser_parts.jobs import Episode, Job, Step
from benchmarks.browser_parts.pages import LATE_PAGES
from harness.envs.gitea.seed.cache import seeded_state
from harness.envs.gitea.seed.world import ME, PASSWORD
from harness.envs.gitea.server.binary import find_gitea
from harness.envs.gitea.server.process import Server, storage_state

REPOSITORY = "harbor/ferry-api"
GITEA_PAGES = (
    *("", "explore/repos", "harbor", "otter", "user/settings"),
    *(
        f"{REPOSITORY}/{path}"
        for path in ("", "issues", "issues/1", "issues/new", "pulls", "commits/branch/main")
    ),
)


class Site(NamedTuple):
    url: str
    storage_state: dict[str, Any]


@asynccontextmanager
async def gitea() -> AsyncIterator[Site]:
    binary = find_gitea()
    async with Server(binary, await seeded_state(binary)) as server:
        yield Site(server.address, storage_state(await server.sign_in(ME, PASSWORD)))


def gitea_steps(site: Site, laps: int) -> Job:
    """Round the repository's tabs, and into an issue. A tab's name is followed by a count."""
    lap = [
        Step(role="link", name=name) for name in ("Arrival time is off", "Pull Requests ", "Code", "Issues ")
    ]
    start = f"{site.url}/{REPOSITORY}/issues"
    return Job(episodes=[Episode(url=start, steps=lap * laps)], storage_state=site.storage_state)


def gitea_pages(site: Site) -> Job:
    episodes = [Episode(url=f"{site.url}/{path}") for path in GITEA_PAGES]
    return Job(episodes=episodes, storage_state=site.storage_state)


def miniwob(folder_url: str, episodes: int) -> Job:
    url = f"{folder_url}click-checkboxes.html"
    steps = [Step(role="checkbox")] * 3
    return Job(episodes=[Episode(url=url, steps=steps, miniwob_seed=seed) for seed in range(episodes)])


def table(site: str, rows: int, steps: int) -> Job:
    return Job(episodes=[Episode(url=f"{site}/table/{rows}", steps=[Step(role="checkbox")] * steps)])


def tables(site: str, sizes: Sequence[int]) -> Job:
    return Job(episodes=[episode for rows in sizes for episode in table(site, rows, steps=0).episodes])


def saved_pages(site: str, files: Sequence[Path]) -> Job:
    return Job(episodes=[Episode(url=f"{site}/saved/{quote(file.name)}") for file in files])


def late_pages(site: str) -> Job:
    return Job(
        episodes=[Episode(url=f"{site}/late/{kind}", steps=[step]) for kind, step in LATE_PAGES.values()]
    )

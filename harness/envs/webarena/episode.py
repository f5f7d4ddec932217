"""One try at a WebArena task."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from playwright.async_api import Error as PlaywrightError

from agent.actions import Stop
from agent.errors import SiteError
from agent.prompts import template
from agent.records import Score
from harness.browser import Session
from harness.envs.tasks import TaskEpisode
from harness.envs.webarena.deployment.sites import DESCRIPTIONS
from harness.envs.webarena.deployment.visits import Deployment

POSTING_LIMIT = "You cannot post more. Wait a while before trying again."
LOOK_SECONDS = 10
GOAL = """
{{ intent }}

Sites you can use:
{% for site in sites %}
- {{ names[site] }}: {{ urls[site] }}
{% endfor %}
"""


@dataclass
class WebArenaEpisode:
    task: TaskEpisode
    sites: Sequence[str]
    deployment: Deployment
    _hit_posting_limit: bool = False

    @property
    def goal(self) -> str:
        """A task with two sites starts on one, and nothing there leads to the other."""
        if len(self.sites) == 1:
            return self.task.goal
        facts = {"sites": self.sites, "names": DESCRIPTIONS, "urls": self.deployment.urls}
        return template(GOAL).render(intent=self.task.goal, **facts).strip()

    @property
    def session(self) -> Session:
        return self.task.session

    async def finished(self) -> bool:
        """Only when the forum refuses a post, after which more steps would be wasted."""
        page = self.session.page
        if "reddit" in self.sites and page.url.startswith(self.deployment.urls["reddit"]):
            with suppress(PlaywrightError, TimeoutError):  # The page is moving on, or busy.
                async with asyncio.timeout(LOOK_SECONDS):
                    self._hit_posting_limit = await page.get_by_text(POSTING_LIMIT).count() > 0
        return self._hit_posting_limit

    async def score(self, stop: Stop | None) -> Score:
        score = await self.task.score(stop)
        if score.value < 1 and self._hit_posting_limit:
            raise SiteError(
                "The forum refused a post: it allows 3 an hour, and the tasks need 11. "
                "docs/webarena.md shows how to lift that limit."
            )
        return score

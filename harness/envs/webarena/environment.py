"""`+env=webarena_lite`."""

import asyncio
import os
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Literal

from pydantic import NonNegativeFloat, ValidationError

from agent.errors import BrowserError, SetupError, SiteError
from agent.models.client import Model
from harness.browser import Browser, Session
from harness.environment import Check, Task
from harness.envs.tasks import TaskEpisode, TaskSelection, TaskSpec, load_tasks
from harness.envs.tasks.patience import patiently
from harness.envs.webarena import catalogue
from harness.envs.webarena.deployment.health import check_site, front_page, logins_coexist
from harness.envs.webarena.deployment.login import LOGINS
from harness.envs.webarena.deployment.sites import DESCRIPTIONS, extra_headers, find_sites
from harness.envs.webarena.deployment.visits import Deployment, SharedCookieError
from harness.envs.webarena.episode import WebArenaEpisode
from harness.envs.webarena.task_file import describe_file, lite_task_file
from harness.scheduling import Ledger, ResetSettings, changing_addresses
from harness.scoring import Evaluator, ProfileName, check_grader
from harness.scoring.gathering.health import healthy_pages
from harness.scoring.gathering.shop import Shop

FAILED_STARTS = 3
"""So many tasks in a row that find a site or its login failing stop the run, before the rest are spent."""
PREFLIGHT_SECONDS = 2


class StartPageError(SiteError):
    """The sites and their logins work, but this task's start page does not."""


@dataclass(kw_only=True)
class WebArenaLite(TaskSelection):
    numbering: Literal["webarena", "lite"] = "webarena"
    """Whether `ids` are WebArena's task numbers (4 to 811) or Lite's (0 to 164)."""
    file: Path | None = None
    """A copy of the task file. By default it is downloaded once."""
    urls: Mapping[str, str] = field(default_factory=dict)
    """Each site's address. By default, from a variable such as WA_GITLAB or GITLAB."""
    headers_file: Path | None = None
    """A JSON object of headers to send to the sites. By default, the file that PW_EXTRA_HEADERS names."""
    profile: ProfileName = "vab"
    """Whose rules to score by."""
    reset: ResetSettings = field(default_factory=ResetSettings)
    """How to restore the sites. By default, through the server that WA_FULL_RESET names, if any."""
    patience: NonNegativeFloat = 60
    """Seconds for which a failing site is tried again, as an episode starts or after it fails."""
    grader: Model | None = None

    free_on_resume = ("numbering", "patience", "headers_file")
    harmless_paths = catalogue.READS_BY_POST
    unchanging_sites = ("map", "wikipedia")

    def __post_init__(self) -> None:
        if not self.reset.automatic and (server := os.environ.get("WA_FULL_RESET", "").strip()):
            try:
                self.reset = ResetSettings.model_validate(self.reset.model_dump() | {"url": server})
            except ValidationError:
                raise SetupError("WA_FULL_RESET must be a full URL, such as http://localhost:7565.") from None
        self.one_at_a_time = {"shopping_admin"}  # Until the preflight shows that its logins can coexist.
        self._failed_starts: dict[str, set[str]] = defaultdict(set)

    @asynccontextmanager
    async def open(self, browser: Browser, seed: int) -> AsyncIterator[Sequence[Task]]:
        self._file = self.file.expanduser() if self.file else await asyncio.to_thread(lite_task_file)
        id_of = _number if self.numbering == "webarena" else lambda spec: spec.task_id
        chosen = self.select(load_tasks(self._file), id_of)
        tasks = [_task(spec) for spec in chosen]
        self._sites = [site for site in DESCRIPTIONS if any(site in task.sites for task in tasks)]
        self.addresses = find_sites(self.urls, self._sites)
        self._specs = {_number(spec): spec.with_sites(self.addresses) for spec in chosen}
        if len(self._specs) < len(chosen):
            raise SetupError(f"{self._file} gives two tasks the same old_task_id. Give each its own.")
        self._deployment = Deployment(browser, self.addresses, extra_headers(self.headers_file))
        admin = LOGINS["shopping_admin"]
        self._evaluator = Evaluator(
            self.profile, self.grader, (admin.user, admin.password), self._deployment.headers
        )
        yield tasks

    @asynccontextmanager
    async def episode(self, task: Task, browser: Browser) -> AsyncIterator[WebArenaEpisode]:
        async with AsyncExitStack() as stack:
            try:
                session = await patiently(partial(self._start, task, stack), self.patience)
            except StartPageError, SharedCookieError:
                raise  # Other tasks can still start, and stopping would bar the way to them on every resume.
            except SiteError as error:
                for site in task.sites:
                    self._failed_starts[site].add(task.id)
                if all(len(self._failed_starts[site]) < FAILED_STARTS for site in task.sites):
                    raise
                raise SetupError(
                    f"{FAILED_STARTS} tasks in a row could not start. {error}\n"
                    "Put the site right, then run the same command with the same out= to go on."
                ) from error
            for site in task.sites:
                self._failed_starts[site].clear()
            fronts = [self.addresses[site] for site in task.sites]
            played = TaskEpisode(self._specs[task.id], session, self._evaluator, fronts, self.patience)
            yield WebArenaEpisode(played, task.sites, self._deployment)

    async def _start(self, task: Task, owner: AsyncExitStack) -> Session:
        """A session on the start page, which `owner` closes."""
        logins = await self._deployment.logins(task.sites)
        script = None
        if task.access == "read" and "shopping_admin" in task.sites:
            script = files(__package__).joinpath("unsaved_grids.js").read_text("utf-8")
        async with AsyncExitStack() as stack:
            session = await stack.enter_async_context(self._deployment.session(task.sites, logins, script))
            try:
                with healthy_pages(session):
                    await session.open(*self._specs[task.id].start_urls)
            except SiteError as error:
                for site in task.sites:
                    await front_page(self._deployment, site)
                    self._failed_starts[site].clear()
                raise StartPageError(str(error)) from error
            owner.push_async_exit(stack.pop_all())
        return session

    async def preflight(self, browser: Browser) -> Sequence[Check]:
        checks = [Check("tasks", True, f"{len(self._specs)} from {describe_file(self._file)}")]
        # Our logins could sign out the episodes of a run that needs these sites alone.
        with Ledger(self.addresses).held(self._sites, alone=False):
            checks += await self._check_sites(min(self.patience, PREFLIGHT_SECONDS))
        self.sites_down = changing_addresses(self).keys() & {
            each.subject for each in checks if not each.passed
        }
        if any(spec.needs_grader for spec in self._specs.values()):
            checks.append(await check_grader(self.grader))
        return checks

    async def wait_until_ready(self) -> None:
        """A reset may end while the sites still boot. These checks also warm them up."""
        checks = await self._check_sites(self.reset.timeout)
        if faults := [f"{check.subject}: {check.detail}" for check in checks if not check.passed]:
            raise SetupError("\n  ".join(["The sites did not come back from their reset:", *faults]))

    async def _check_sites(self, patience: float) -> list[Check]:
        async def row(subject: str, look: Callable[[], Awaitable[str]]) -> Check:
            try:
                return Check(subject, True, await patiently(look, patience))
            except (SiteError, BrowserError) as error:
                return Check(subject, False, str(error))

        async def rows(site: str) -> list[Check]:
            checks = [await row(site, partial(check_site, self._deployment, site))]
            if checks[0].passed and site in LOGINS:
                checks.append(await row(f"{site} login", partial(self._check_login, site)))
            if (
                checks[0].passed
                and site == "shopping"
                and any(s.eval.needs_shop for s in self._specs.values())
            ):
                checks.append(await row("shopping REST", self._check_shop_helper))
            return checks

        return [check for checks in await asyncio.gather(*map(rows, self._sites)) for check in checks]

    async def _check_login(self, site: str) -> str:
        if await logins_coexist(self._deployment, site):
            self.one_at_a_time.discard(site)
            return LOGINS[site].user
        self.one_at_a_time.add(site)
        return f"{LOGINS[site].user}; each login ends the last, so this site's episodes take turns"

    async def _check_shop_helper(self) -> str:
        shop = Shop(self.addresses["shopping"], self._evaluator.shop_admin, self._evaluator.headers)
        await shop.latest_order_url()
        return "gives the newest order"


def _number(spec: TaskSpec) -> str:
    return spec.old_task_id or spec.task_id


def _task(spec: TaskSpec) -> Task:
    named = [*spec.sites, *(name.strip("_") for name in sorted(spec.placeholders))]
    sites = tuple(dict.fromkeys(site.lower() for site in named))
    if not sites or not DESCRIPTIONS.keys() >= set(sites):
        raise SetupError(
            f"task {spec.task_id}: sites: must be among {', '.join(DESCRIPTIONS)}. Or use +env=tasks."
        )
    number = _number(spec)
    return Task(
        id=number,
        digest=spec.digest,
        template=spec.intent_template_id,
        sites=sites,
        access="read" if catalogue.only_reads(number) and not spec.require_reset else "write",
        labels={"lite": spec.task_id} if spec.old_task_id else {},
        flags=catalogue.flags(number),
    )

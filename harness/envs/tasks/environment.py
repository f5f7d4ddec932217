"""`+env=tasks`: the user's own tasks, on sites that the user runs."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from agent.errors import BrowserError, SiteError
from agent.models.client import Model
from harness.browser import Browser, Session
from harness.environment import Check, Task
from harness.envs.storage_state import read_storage_state
from harness.envs.tasks.episode import TaskEpisode
from harness.envs.tasks.placeholders import require_filled, site_urls
from harness.envs.tasks.reader import load_tasks
from harness.envs.tasks.selection import TaskSelection
from harness.envs.tasks.spec import TaskSpec
from harness.guard import Rules
from harness.guard.urls import Address
from harness.scheduling import ResetSettings
from harness.scoring import Evaluator, ProfileName, check_grader
from harness.scoring.fields import SCHEMES
from harness.scoring.gathering.health import healthy_pages

PAGES_TRIED = 3
"""For each site in the preflight, so that one broken page does not stop a run."""


@dataclass(kw_only=True)
class TaskFile(TaskSelection):
    file: Path
    """Tasks in WebArena's format: a JSON list, one task, or JSON Lines."""
    urls: Mapping[str, str] = field(default_factory=dict)
    """Each placeholder's URL, such as `gitlab` for __GITLAB__. Any page on these sites may be opened."""
    profile: ProfileName = "vab"
    """Whose rules to score by."""
    reset: ResetSettings = field(default_factory=ResetSettings)
    """How to restore the sites after tasks with `require_reset`."""
    grader: Model | None = None

    @asynccontextmanager
    async def open(self, browser: Browser, seed: int) -> AsyncIterator[Sequence[Task]]:
        written = load_tasks(self.file)
        chosen = self.select(written)
        urls = site_urls({name for spec in chosen for name in spec.placeholders}, self.urls)
        specs = [spec.with_sites(urls) for spec in chosen]
        require_filled(specs)
        named = [*urls.values(), *(url for spec in [*written, *specs] for url in spec.urls)]
        origins = [url for url in named if Address.of(url).scheme in SCHEMES]
        self._rules = Rules(origins=origins, hosted=all(Address.of(url).is_local for url in origins))
        self._specs = {spec.task_id: spec for spec in specs}
        starts = (Address.of(url).site for spec in specs for url in spec.start_urls)
        self.addresses = {site: site for site in starts}  # Two deployments must share none.
        # Labels cannot be trusted to keep two writers off one site.
        self.origins_by_task = {
            spec.task_id: {each.site for each in map(Address.of, spec.urls) if each.scheme in SCHEMES}
            for spec in specs
        }
        signing_in = {spec.storage_state: spec for spec in reversed(specs) if spec.storage_state}
        self._states = {}
        for name, spec in signing_in.items():
            given = Path(name).expanduser()  # WebArena's files give it from the working folder.
            subject = f"task {spec.task_id}: storage_state"
            self._states[name] = read_storage_state(subject, self.file.parent / given, given)
        yield [_task(spec, as_written.digest) for spec, as_written in zip(specs, chosen, strict=True)]

    @asynccontextmanager
    async def episode(self, task: Task, browser: Browser) -> AsyncIterator[TaskEpisode]:
        spec = self._specs[task.id]
        async with self._started(spec, spec.start_urls, browser) as session:
            yield TaskEpisode(spec, session, Evaluator(self.profile, self.grader))

    async def preflight(self, browser: Browser) -> Sequence[Check]:
        starts: dict[str, dict[str, TaskSpec]] = {}
        for spec in self._specs.values():
            for url in spec.start_urls:
                starts.setdefault(Address.of(url).site, {}).setdefault(url, spec)
        checks = [await self._check_site(site, pages, browser) for site, pages in starts.items()]
        self.sites_down = [check.subject for check in checks if not check.passed]
        if any(spec.needs_grader for spec in self._specs.values()):
            checks.append(await check_grader(self.grader))
        return checks

    async def _check_site(self, site: str, pages: Mapping[str, TaskSpec], browser: Browser) -> Check:
        for url, spec in list(pages.items())[:PAGES_TRIED]:
            try:
                async with self._started(spec, [url], browser):
                    return Check(site, True, "reachable")
            except BrowserError as error:
                problem = f"{error} Check the storage_state of task {spec.task_id}, if it has one."
            except SiteError as error:
                problem = f"{error} Start the site, or correct the start_url of task {spec.task_id}."
        return Check(site, False, problem)

    @asynccontextmanager
    async def _started(self, spec: TaskSpec, urls: Sequence[str], browser: Browser) -> AsyncIterator[Session]:
        async with browser.session(
            self._rules, storage_state=self._states.get(spec.storage_state)
        ) as session:
            with healthy_pages(session):
                await session.open(*urls)
            yield session


def _task(spec: TaskSpec, digest: str) -> Task:
    return Task(
        id=spec.task_id,
        digest=digest,
        template=spec.intent_template_id or spec.intent_template,
        sites=spec.site_names,
        access="write" if spec.require_reset else "read",
        labels={"old_task_id": spec.old_task_id} if spec.old_task_id else {},
    )

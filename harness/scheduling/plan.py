"""Which episodes may run on the sites as they are now."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from harness.environment import Task

Pair = tuple[str, str]
"""An arm and a task id."""

UNKNOWN: Pair = ("", "")
"""In a site's history, a change that no episode of this run made."""


@dataclass(frozen=True)
class Job:
    arm: str
    task: Task
    sites: frozenset[str]
    """The shared sites that it uses."""

    @property
    def pair(self) -> Pair:
        return self.arm, self.task.id

    @property
    def writes(self) -> bool:
        return self.task.access == "write"


def list_jobs(
    tasks: Sequence[Task], arms: Sequence[str], sites_of: Callable[[Task], frozenset[str]]
) -> list[Job]:
    """Task by task, with the arms interleaved so that a partial run is still paired.

    The arms take turns to go first, since the first pays for the prompts that the others find cached.
    """
    # A task that names no site may use any.
    anywhere = frozenset(site for task in tasks for site in sites_of(task)) or frozenset(["the site"])
    return [
        Job(arm, task, frozenset() if task.access == "isolated" else sites_of(task) or anywhere)
        for turn, task in enumerate(tasks)
        for arm in (*arms[turn % len(arms) :], *arms[: turn % len(arms)])
    ]


def ready_readers(pending: Sequence[Job], history: Mapping[str, Sequence[Pair]]) -> list[Job]:
    """Those whose sites nothing has changed since the last reset."""
    return [job for job in pending if not job.writes and not any(history.get(site) for site in job.sites)]


def ready_writers(
    jobs: Sequence[Job], finished: Collection[Pair], history: Mapping[str, Sequence[Pair]]
) -> list[Job]:
    """Those whose sites will hold only the finished work of their own arm's earlier tasks, in order."""
    last = {site: _last_writer(changes, jobs, finished) for site, changes in history.items() if changes}
    ready = []
    for arm in dict.fromkeys(job.arm for job in jobs):
        held: set[str] = set()  # Sites where an earlier writer awaits a reset, and may not be overtaken.
        for position, job in enumerate(jobs):
            if job.arm != arm or not job.writes or job.pair in finished:
                continue
            before = [last[site] for site in job.sites if site in last]
            if held & job.sites or any(at is None or at > position or jobs[at].arm != arm for at in before):
                held |= job.sites
            else:
                ready.append(job)
                last |= dict.fromkeys(job.sites, position)
    return ready


def misses_earlier_writers(
    job: Job, jobs: Sequence[Job], finished: Collection[Pair], history: Mapping[str, Sequence[Pair]]
) -> bool:
    """Whether a reset has undone the work of a writer that came before `job` in its arm."""
    standing = {site: set(history.get(site, ())) for site in job.sites}
    return any(
        earlier.pair not in standing[site]
        for earlier in jobs[: jobs.index(job)]
        if earlier.arm == job.arm and earlier.writes and earlier.pair in finished
        for site in earlier.sites & job.sites
    )


def _last_writer(changes: Sequence[Pair], jobs: Sequence[Job], finished: Collection[Pair]) -> int | None:
    """The position of the latest job among `changes`; None if one is unfinished or not among `jobs`."""
    positions = {job.pair: position for position, job in enumerate(jobs) if job.pair in finished}
    return max(positions[pair] for pair in changes) if positions.keys() >= set(changes) else None

"""The schedule: every arm's readers, then each arm's writers, with a reset between arms."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness.environment import Environment, Task
from harness.scheduling.dispatch import dispatch
from harness.scheduling.plan import Job, Pair, list_jobs, ready_readers, ready_writers
from harness.scheduling.sites import Resettable, SharedSites, sites_of


class LostError(Exception):
    """From `play`: the episode vanished with its worker. It is played again, a writer only after a reset."""


async def run_in_order(
    env: Environment,
    tasks: Sequence[Task],
    arms: Sequence[str],
    finished: Collection[Pair],
    play: Callable[[str, Task], Awaitable[object]],
    concurrency: int,
    folder: Path,
    say: Callable[[str], None],
    deployment: str = "",
) -> None:
    """Play every (arm, task id) pair that is not in `finished`, or stop where a reset by hand is needed."""
    jobs, done = list_jobs(tasks, arms, partial(sites_of, env)), set(finished)
    sites = SharedSites(env, jobs, folder, say, deployment)
    in_doubt: set[str] = set()

    def pending() -> list[Job]:
        return [job for job in jobs if job.pair not in done]

    async def run(job: Job) -> None:
        if not in_doubt & job.sites:
            task = replace(job.task, flags=(*job.task.flags, *sites.flags(job, done)))
            if job.writes:
                sites.note_write(job)
            with suppress(LostError):
                await play(job.arm, task)
                done.add(job.pair)
        if job.writes and job.pair not in done:
            # The writers that were to follow it wait for the next plan, and so do those after them.
            in_doubt.update(job.sites)

    if not pending():
        return
    with sites.held(pending()):
        sites.take_stock(done)
        while waiting := pending():
            in_doubt.clear()
            history = sites.journal.history()
            if batch := ready_readers(waiting, history) or ready_writers(jobs, done, history):
                await dispatch(batch, sites.locks, run, concurrency)
            else:
                await sites.restore(waiting)


async def revive(
    env: Environment, tasks: Sequence[Task], folder: Path, say: Callable[[str], None], deployment: str = ""
) -> bool:
    """Resets the sites if the preflight named any in `sites_down`, as an interrupted reset leaves them."""
    if not (isinstance(env, Resettable) and env.reset.automatic and getattr(env, "sites_down", None)):
        return False
    jobs = list_jobs(tasks, [""], partial(sites_of, env))
    sites = SharedSites(env, jobs, folder, say, deployment)
    with sites.held(jobs):
        say(
            "A reset may cure that, so the preflight is repeated after one. If an address is wrong, stop now."
        )
        sites.take_stock(())
        await sites.restore(jobs)
    return True

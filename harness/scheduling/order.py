"""The schedule: every arm's readers, then each arm's writers, with a reset between arms."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from pathlib import Path

from harness.environment import Environment, Task
from harness.scheduling.dispatch import dispatch
from harness.scheduling.plan import Job, Pair, list_jobs, ready_readers, ready_writers
from harness.scheduling.sites import SharedSites


async def run_in_order(
    env: Environment,
    tasks: Sequence[Task],
    arms: Sequence[str],
    finished: Collection[Pair],
    play: Callable[[str, Task], Awaitable[object]],
    concurrency: int,
    folder: Path,
    say: Callable[[str], None],
) -> None:
    """Play every (arm, task id) pair that is not in `finished`, or stop where a reset by hand is needed."""
    jobs, done = list_jobs(tasks, arms), set(finished)
    sites = SharedSites(env, jobs, folder, say)

    def pending() -> list[Job]:
        return [job for job in jobs if job.pair not in done]

    async def run(job: Job) -> None:
        if job.writes:
            sites.note_write(job)
        await play(job.arm, job.task)
        done.add(job.pair)

    if not pending():
        return
    with sites.held(pending()):
        sites.take_stock(done)
        while waiting := pending():
            history = sites.journal.history()
            if batch := ready_readers(waiting, history) or ready_writers(jobs, done, history):
                await dispatch(batch, sites.locks, run, concurrency)
            else:
                await sites.restore(waiting)

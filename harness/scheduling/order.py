"""Runs a run's episodes in a safe order."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from pathlib import Path

from harness.environment import Environment, Task


async def run_in_order(
    env: Environment,
    tasks: Sequence[Task],
    arms: Sequence[str],
    finished: Collection[tuple[str, str]],
    play: Callable[[str, Task], Awaitable[object]],
    concurrency: int,
    folder: Path,
    say: Callable[[str], None],
) -> None:
    """Play every (arm, task id) pair that is not in `finished`."""
    pending = [(arm, task) for task in tasks for arm in arms if (arm, task.id) not in finished]
    queue = iter([(arm, task) for arm, task in pending if task.access != "write"])

    async def work() -> None:
        for arm, task in queue:
            await play(arm, task)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(concurrency):
                group.create_task(work())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    for arm, task in pending:
        if task.access == "write":
            await play(arm, task)

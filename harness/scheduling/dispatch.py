"""Runs jobs side by side, and in order where they share a lock."""

import asyncio
import heapq
from collections.abc import Callable, Collection, Coroutine, Sequence
from graphlib import TopologicalSorter
from typing import Any

from harness.scheduling.plan import Job


async def dispatch(
    jobs: Sequence[Job],
    locks: Callable[[Job], Collection[str]],
    play: Callable[[Job], Coroutine[Any, Any, None]],
    concurrency: int,
) -> None:
    """A free slot goes to the earliest job whose locks are free. A failure cancels the rest."""
    order: TopologicalSorter[int] = TopologicalSorter()
    holders: dict[str, int] = {}
    for position, job in enumerate(jobs):
        order.add(position, *(holders[lock] for lock in locks(job) if lock in holders))
        holders |= dict.fromkeys(locks(job), position)
    order.prepare()

    ready: list[int] = []
    running: dict[asyncio.Task[None], int] = {}
    try:
        while order.is_active():
            for position in order.get_ready():
                heapq.heappush(ready, position)
            while ready and len(running) < concurrency:
                position = heapq.heappop(ready)
                running[asyncio.create_task(play(jobs[position]))] = position
            done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
                order.done(running.pop(task))
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)

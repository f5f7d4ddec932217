"""The recipes of `harness.train`. Only the driver and its trainers import torch."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Future
from threading import Thread
from typing import Any

from agent.models.messages import Message


def conversation(messages: Sequence[Message]) -> list[dict[str, str]]:
    return [{"role": message.role, "content": message.content} for message in messages]


def from_the_thread() -> Callable[[Coroutine[Any, Any, Any]], Any]:
    """Gives the function with which a trainer's thread waits for work on this event loop."""
    loop = asyncio.get_running_loop()
    return lambda work: asyncio.run_coroutine_threadsafe(work, loop).result()


async def in_a_thread(work: Callable[[], None]) -> None:
    """Leaves the event loop to a judge. Ctrl-C would have to wait for an `asyncio.to_thread`."""
    done: Future[None] = Future()

    def run() -> None:
        try:
            work()
            done.set_result(None)
        except BaseException as error:  # noqa: BLE001 - raised again where it is awaited
            done.set_exception(error)

    done.set_running_or_notify_cancel()
    Thread(target=run, daemon=True).start()
    await asyncio.wrap_future(done)

"""The recipes of `harness.train`. Only the driver and its trainers import torch."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from threading import Thread

from agent.models.messages import Message


def conversation(messages: Sequence[Message]) -> list[dict[str, str]]:
    return [{"role": message.role, "content": message.content} for message in messages]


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

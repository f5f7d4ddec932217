"""The one trainer driver, and the recipes of `harness.train`. Only the driver imports torch."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from importlib.util import find_spec
from threading import Thread

from agent.errors import SetupError


def require_the_extra() -> None:
    if not all(map(find_spec, ("torch", "trl", "peft"))):
        raise SetupError(
            "Training needs torch, TRL and PEFT. In Forelook's folder, run: pip install '.[train]'"
        )


async def in_a_thread(work: Callable[[], None]) -> None:
    """Leaves the event loop to a judge. Ctrl-C would have to wait for an `asyncio.to_thread`."""
    done: Future[None] = Future()

    def run() -> None:
        try:
            done.set_result(work())
        except BaseException as error:  # noqa: BLE001 - raised again where it is awaited
            done.set_exception(error)

    done.set_running_or_notify_cancel()
    Thread(target=run, daemon=True).start()
    await asyncio.wrap_future(done)

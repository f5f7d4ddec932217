"""Where episodes are played: in this process or on a Ray cluster, on one deployment or several."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

from agent.errors import SetupError
from agent.records.accounts import reporting_to
from agent.records.stored import SpanRecord, Stored
from harness.environment import Task

Emit = Callable[[Stored], None]


class HaltedError(SetupError):
    """An episode was given up between two steps, because its run is stopping."""


class Executor(Protocol):
    async def play(self, deployment: str, arm: str, task: Task, emit: Emit) -> None:
        """Plays one episode. Its files are in the run's folder before its last record is emitted."""

    def halt(self) -> None:
        """From now on, an episode that would take another step raises `HaltedError`."""


def noting_probes(emit: Emit) -> AbstractContextManager[None]:
    """Model calls that belong to no episode are paid for too."""
    return reporting_to(lambda span: emit(SpanRecord(arm="", task="", attempt="", step=0, **dict(span))))

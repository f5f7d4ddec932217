"""The contract between the runner and a source of tasks."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Literal, Protocol, runtime_checkable

from agent.actions import Action, Stop
from agent.page import Page
from agent.records import Score
from harness.browser import Browser, Session


@dataclass(frozen=True)
class Task:
    """What the runner knows of a task. Its checks and reference answer stay inside the environment."""

    id: str
    """Unique in its environment, and the same in every run."""
    template: str = ""
    sites: tuple[str, ...] = ()
    access: Literal["isolated", "read", "write"] = "isolated"
    """Whether the task has its sites to itself, only reads shared sites, or changes them."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """Shown beside the id in reports."""
    flags: tuple[str, ...] = ()
    """Known faults of the task, for the report."""
    digest: str = ""
    """Changes when the task is edited, so that a run is not resumed on other tasks with the same ids."""


class Episode(Protocol):
    """One try at one task, with the browser already on its start page."""

    @property
    def goal(self) -> str: ...

    @property
    def session(self) -> Session: ...

    async def finished(self) -> bool:
        """Whether the environment itself has ended the episode. Asked after each action."""

    async def score(self, stop: Stop | None) -> Score | None:
        """Asked once, at the end. `stop` is None unless the agent itself stopped."""


@runtime_checkable
class Environment(Protocol):
    def open(self, browser: Browser, seed: int) -> AbstractAsyncContextManager[Sequence[Task]]:
        """Start whatever the run needs, give its tasks in order, and clean up afterwards."""

    def episode(self, task: Task, browser: Browser) -> AbstractAsyncContextManager[Episode]: ...


@dataclass(frozen=True)
class Check:
    """One row of the preflight table."""

    subject: str
    passed: bool
    detail: str


@runtime_checkable
class Preflighted(Protocol):
    """An environment with things to verify, once open, before any token is spent."""

    async def preflight(self, browser: Browser) -> Sequence[Check]: ...


@runtime_checkable
class ReadsByPost(Protocol):
    """An environment whose sites also use POST to read, as searches and previews do."""

    @property
    def harmless_paths(self) -> Sequence[str]:
        """A request whose path contains one of these is not flagged as a write."""


@runtime_checkable
class Restoring(Protocol):
    """An environment that exploration may write to."""

    @property
    def restores_itself(self) -> bool:
        """Whether every episode starts from the same site, whatever the ones before it did."""


def restores_itself(env: object) -> bool:
    return isinstance(env, Restoring) and env.restores_itself


@runtime_checkable
class Demonstrating(Protocol):
    """An environment with solutions to learn from. Exploration asks for those of training tasks alone.

    Others are read only once a run is over, to say where its episodes went wrong.
    """

    def demonstration(self, task: Task) -> Sequence[Callable[[Page], Action]]:
        """Each gives the next action on the page at hand, or raises ActionError. The last one stops."""


@runtime_checkable
class Private(Protocol):
    """An environment whose pages may hold personal data."""

    def redact(self, text: str) -> str:
        """Applied to all text before it is stored."""

"""What was done on a site and what came of it, whoever recorded it. All learning starts from these."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.actions import Action
from agent.page import Page


@dataclass(frozen=True)
class Move:
    page: Page
    action: Action
    after: Page | None
    """None after a stop, and where the source did not keep it."""
    blocked: Sequence[str] = ()
    """Writes that the guard stopped, as method and address. `after` is then not the real result."""


@dataclass(frozen=True)
class Trajectory:
    site: str
    task: str
    goal: str
    """Empty for exploration without one."""
    moves: Sequence[Move]
    success: bool | None = None
    """None where the source does not say."""

"""What was done on a site and what came of it, whoever recorded it. All learning starts from these."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.actions import Action
from agent.page import Page
from agent.situation import Situation, Turn


@dataclass(frozen=True)
class Move:
    page: Page
    action: Action
    after: Page | None
    """None after a stop, and where the source did not keep it."""
    reasoning: str = ""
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

    def history(self) -> tuple[Turn, ...]:
        """The moves as an agent would remember them."""
        return tuple(
            Situation(self.goal, move.page).turn(
                move.action, move.after or move.page, reasoning=move.reasoning
            )
            for move in self.moves
        )

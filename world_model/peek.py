"""No model at all: try the action where it can do no harm, and say what happened."""

from dataclasses import dataclass
from typing import Protocol

from agent.actions import Action
from agent.experience import Move
from agent.protocols import WorldModel
from agent.situation import Situation
from world_model.effects import effect_of, foregone


class Rehearsal(Protocol):
    async def try_out(self, situation: Situation, action: Action) -> Move | None:
        """On a copy of the page that can send no writes. None if there is no making one."""


@dataclass(frozen=True)
class Peek:
    rehearsal: Rehearsal
    fallback: WorldModel | None = None
    """For what cannot be tried on a copy, such as going back."""

    source = "uses the environment, by trying each candidate in a fork"

    async def predict(self, situation: Situation, action: Action) -> str | None:
        if known := foregone(action):
            return known
        if (move := await self.rehearsal.try_out(situation, action)) and move.after:
            return effect_of(move.page, move.after, move.blocked).text(situation.goal)
        return await self.fallback.predict(situation, action) if self.fallback else None

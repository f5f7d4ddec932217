"""One round of exploration: walks from a task's start page, trying other actions at each step."""

import random
from collections.abc import Callable, Sequence
from contextlib import suppress

from pydantic import PositiveInt

from agent.actions import Action, Stop
from agent.errors import ActionError
from agent.identity import origin_of
from agent.page import Page
from agent.settings import Settings
from harness.learning.exploring.analogy import Analogy, Family, Precedent, swaps
from harness.learning.exploring.choice import Chooser, Quest
from harness.learning.exploring.visit import LostError, Place, Visit, found_again
from harness.running.log import EpisodeLog

_MOST_WALKS = 30
_MOST_PRECEDENTS = 3


class ExploreSettings(Settings):
    actions: PositiveInt = 2000
    """About how many to try in all, shared out among the tasks."""
    branches: PositiveInt = 4
    """How many different actions to try from each state."""
    depth: PositiveInt = 5
    """The most steps in a walk."""
    until_solved: bool = False
    """Leave a task once it is solved: for demonstrations, not branches."""


class Explorer:
    def __init__(
        self,
        visit: Visit,
        log: EpisodeLog,
        chooser: Chooser,
        family: Family,
        settings: ExploreSettings,
        dice: random.Random,
    ) -> None:
        self.solved = False
        family.goals.add(log.goal)
        self._family, self._quest = family, Quest(log.goal, family.particulars(log.goal))
        self._visit, self._log, self._chooser = visit, log, chooser
        self._settings, self._dice = settings, dice
        self._tried = 0
        self._start = visit.arrived(Place(log.page(visit.trail.end), visit.trail))

    async def follow(self, demonstration: Sequence[Callable[[Page], Action]]) -> None:
        """The whole way first, so that nothing tried beside it can spoil it."""
        places = [self._start]
        with suppress(ActionError):
            for step in demonstration:
                action = step(places[-1].page)
                if isinstance(action, Stop):
                    self.solved = await self._visit.succeeded(action)
                    self._log.page(None, places[-1].number, action, solved=self.solved)
                elif reached := await self._try(places[-1], action):
                    places.append(reached)
        for place in reversed(places):
            with suppress(LostError):
                await self._branch(place, self._settings.branches)

    async def wander(self, actions: int) -> None:
        precedents = self._family.nearest(self._log.goal, _MOST_PRECEDENTS)
        for _ in range(_MOST_WALKS):
            if self._tried >= actions or (self.solved and self._settings.until_solved):
                return
            with suppress(LostError):
                if precedents and not self.solved:
                    await self._imitate(precedents.pop(0))
                else:
                    await self._walk(actions)

    async def _imitate(self, precedent: Precedent) -> None:
        analogy = Analogy(swaps(precedent.goal, self._log.goal))
        place: Place | None = self._start
        for page, earlier in precedent.way:
            action = place and analogy.of(earlier, page, place.page)
            if not place or not action:
                return
            place = await self._try(place, action)

    async def _walk(self, actions: int) -> None:
        place: Place | None = self._start
        while place and len(place.way) < self._settings.depth and self._tried < actions:
            await self._branch(place, self._settings.branches - 1)
            done = [action for _, action in place.way]
            aimless = self.solved or not self._log.goal
            action = self._chooser.aside(place.page, self._log.goal, self._dice) if aimless else None
            action = action or self._quest.onward(place.page, done, self._dice)
            place = await self._try(place, action) if action else None

    async def _branch(self, place: Place, wanted: int) -> None:
        while self._chooser.tried_on(place.page) < wanted:
            action = self._chooser.aside(place.page, self._log.goal, self._dice)
            if action is None:
                return
            await self._try(place, action)

    async def _try(self, place: Place, action: Action) -> Place | None:
        """Where the action led, or None if there is no going on from there."""
        self._chooser.note(place.page, action)
        self._tried += 1
        outcome = await self._visit.act(place, action)
        over = await self._visit.episode.finished()
        if over or outcome.error:
            self._quest.note_dead_end(place.page, action)
        if outcome.error or origin_of(outcome.page.url) != origin_of(self._start.page.url):
            return None
        way = (*place.way, (place.page, action))
        solves = over and bool(self._log.goal) and not self.solved and await self._visit.solved()
        number = self._log.page(outcome.page, place.number, action, outcome.blocked)
        if solves:
            await self._keep_solution(way)
        return None if over or outcome.blocked else self._visit.arrived(Place(number, self._visit.trail, way))

    async def _keep_solution(self, way: Sequence[tuple[Page, Action]]) -> None:
        """A lucky walk has needless steps, so each is left out in turn. The rest is played again."""
        for step in way[:-1]:
            shorter = [other for other in way if other is not step]
            if await self._visit.solves(shorter, self._start):
                way = shorter
        place = self._start
        for page, earlier in way:
            action = found_again(earlier, page, place.page)
            outcome = await self._visit.act(place, action)
            self.solved = await self._visit.solved()
            number = self._log.page(outcome.page, place.number, action, solved=self.solved)
            place = Place(number, self._visit.trail, (*place.way, (place.page, action)))
            if not await self._visit.episode.finished():
                self._visit.arrived(place)
        if self.solved:
            self._family.precedents.append(Precedent(self._log.goal, place.way))

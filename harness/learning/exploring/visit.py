"""One task's site, with a way back to any page that has been reached on it."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Self

from agent.actions import Action, Stop
from agent.identity import moved, state_id
from agent.page import Page
from harness.browser import Browser, Outcome, Session
from harness.browser.trail import Trail
from harness.environment import Environment, Episode, Task, restores_itself


class LostError(Exception):
    """The same actions no longer lead to the same page."""


def found_again(action: Action, source: Page, target: Page) -> Action:
    if again := moved(action, source, target):
        return again
    raise LostError


@dataclass(frozen=True, eq=False)
class Place:
    number: int
    """Of its page's record."""
    trail: Trail
    way: Sequence[tuple[Page, Action]] = ()
    """From the start page."""

    @property
    def page(self) -> Page:
        return self.trail.end


class Visit:
    """Acts in the episode itself where the environment restores itself, and elsewhere in a read-only fork."""

    episode: Episode
    session: Session

    def __init__(self, env: Environment, task: Task, browser: Browser) -> None:
        self._env, self._task, self._browser = env, task, browser
        self.may_write = restores_itself(env)
        self._open = AsyncExitStack()
        self._at: Place | None = None
        self._writes: list[tuple[Page, Action]] = []
        """The steps that have changed this episode's site."""
        self._written: set[tuple[Page, Action]] = set()

    async def __aenter__(self) -> Self:
        try:
            await self._begin()
        except BaseException:
            await self._open.aclose()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._open.aclose()

    @property
    def trail(self) -> Trail:
        assert self.session.trail
        return self.session.trail

    def arrived(self, place: Place) -> Place:
        self._at = place
        return place

    async def go_to(self, place: Place) -> None:
        if self._at is not place:
            self._at = None
            await self._return_to(place)
            self._at = place

    async def act(self, place: Place, action: Action) -> Outcome:
        """Takes `action` on the page of `place`, going back there first if need be."""
        await self.go_to(place)
        self._at = None
        return await self._repeat(place.page, action)

    async def follow(self, way: Sequence[tuple[Page, Action]]) -> None:
        for page, action in way:
            await self._repeat(page, action)

    async def solves(self, way: Sequence[tuple[Page, Action]], start: Place) -> bool:
        await self.go_to(start)
        self._at = None
        try:
            await self.follow(way)
        except LostError:
            return False
        return await self.solved()

    async def solved(self) -> bool:
        return await self.episode.finished() and await self.succeeded(None)

    async def succeeded(self, stop: Stop | None) -> bool:
        score = await self.episode.score(stop)
        return score is not None and score.value >= 1

    async def _begin(self) -> None:
        await self._open.aclose()
        self.episode = await self._open.enter_async_context(self._env.episode(self._task, self._browser))
        self.session, self._writes = self.episode.session, []
        await self.session.observe()
        if not self.may_write:
            start = self.trail
            self.session = await self._open.enter_async_context(self.session.fork())
            await start.retrace(self.session)

    async def _return_to(self, place: Place) -> None:
        """Loads the page again even if it looks right, since a script may remember what it does not show."""
        same_site = self._writes == [step for step in place.way if step in self._written]
        if same_site and len(self.trail.end.tabs) == len(place.page.tabs) == 1:
            await place.trail.retrace(self.session)
            if await self._is_at(place):
                return
        await self._begin()
        await self.follow(place.way)
        if not await self._is_at(place):
            raise LostError

    async def _is_at(self, place: Place) -> bool:
        return state_id(self.trail.end) == state_id(place.page) and not await self.episode.finished()

    async def _repeat(self, page: Page, action: Action) -> Outcome:
        outcome = await self.session.act(found_again(action, page, self.trail.end))
        if outcome.wrote:
            self._writes.append((page, action))
            self._written.add((page, action))
        return outcome

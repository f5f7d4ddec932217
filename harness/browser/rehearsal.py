"""Tries actions for `world_model.Peek`, each in a fork of the session of the episode that asks."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from agent.actions import Action, GoBack, GoForward, TabClose, TabFocus
from agent.experience import Move
from agent.identity import moved
from agent.page import Page
from agent.situation import Situation
from harness.browser.session import Session

_session: ContextVar[Session] = ContextVar("session")


@contextmanager
def rehearsing_on(session: Session) -> Iterator[None]:
    """Covers this task and those that it starts. One world model serves every episode in flight."""
    token = _session.set(session)
    try:
        yield
    finally:
        _session.reset(token)


class ForkRehearsal:
    """Reads only the fork's page. The episode's reward and checks are never asked for."""

    async def try_out(self, situation: Situation, action: Action) -> Move | None:
        session = _session.get()
        # A fork has neither the other tabs nor their history.
        if session.trail is None or isinstance(action, GoBack | GoForward | TabFocus | TabClose):
            return None
        async with session.fork() as fork:
            page = await session.trail.retrace(fork)
            again = moved(action, situation.page, page)
            if again is None or _entries(page) != _entries(situation.page):
                return None
            outcome = await fork.act(again)
        return Move(page, again, outcome.page, blocked=outcome.blocked)


def _entries(page: Page) -> list[tuple[str, str | None, bool]]:
    """What the page's forms hold. A copy may lack a passing message, but must not differ in these."""
    fields = (node for node in page.elements.values() if node.value or "checked" in node.states)
    return [(node.name, node.value, "checked" in node.states) for node in fields]

"""How a tab came to be as it is, and coming there again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from agent.actions import Action
from agent.identity import moved, state_id
from agent.page import Page

if TYPE_CHECKING:
    from harness.browser.session import Session


@dataclass(frozen=True)
class Trail:
    end: Page
    steps: Sequence[tuple[Page, Action]] = ()
    """What was done, and on which page, since the address last changed. Writes are left out."""

    def ending_at(self, page: Page) -> Trail:
        return Trail(page, self.steps if page.url == self.end.url else ())

    def extended(self, action: Action, after: Page, repeatable: bool) -> Trail:
        steps = (*self.steps, (self.end, action)) if repeatable else self.steps
        return Trail(self.end, steps).ending_at(after)

    async def retrace(self, session: Session) -> Page:
        """Loads the address afresh and repeats the steps. The site may have moved on: compare the result."""
        if session.trail:
            await session.withdraw_pointer()
        if session.page.url.partition("#")[0] == self.end.url.partition("#")[0] and "#" in self.end.url:
            await session.open("about:blank")  # A change of fragment alone would keep the document.
        await session.open(self.end.url)
        page = await session.observe()
        session.drain_safety()  # What the page sent as it loaded is no effect of the next action.
        if self.steps and state_id(page) == state_id(self.end) != state_id(self.steps[0][0]):
            return page  # The site kept what the steps did, and a second time might undo it.
        for earlier, action in self.steps:
            if again := moved(action, earlier, page):
                page = (await session.act(again)).page
        return page

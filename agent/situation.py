"""Everything that the agent knows at one step. A task's checks and rewards are never part of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.actions import Action
from agent.page import Page, PageDiff, describe, diff, render

_RESULT_TOKENS = 80


@dataclass(frozen=True)
class Turn:
    """An earlier step."""

    action: Action
    description: str
    """The call, and the element that it acted on."""
    result: str
    """What it changed, or why it failed."""
    reasoning: str = ""
    change: PageDiff = field(default_factory=PageDiff)


@dataclass(frozen=True)
class Situation:
    goal: str
    page: Page
    history: Sequence[Turn] = ()
    seed: int = 0
    """For all sampling and shuffling at this step. Every arm has the same one."""
    _texts: dict[int, str] = field(default_factory=dict, init=False, repr=False, compare=False)

    def page_text(self, budget: int) -> str:
        """The page in at most `budget` tokens. Rendered once, however many roles and candidates ask."""
        if budget not in self._texts:
            self._texts[budget] = render(self.page, budget, self.goal)
        return self._texts[budget]

    def describe(self, action: Action) -> str:
        """`click('12') on button 'Save'`"""
        target = self.page.elements.get(action.element or "")
        return f"{action} on {describe(target)}" if target else str(action)

    def turn(self, action: Action, after: Page, notes: Sequence[str] = (), reasoning: str = "") -> Turn:
        """What the agent remembers of taking `action` here."""
        change = diff(self.page, after)
        lines = [*notes, change.summary(_RESULT_TOKENS)] if change or not notes else notes
        return Turn(action, self.describe(action), "\n".join(lines), reasoning, change)

"""Predictions that know nothing of the site. They show what a matching score is worth."""

from dataclasses import dataclass

from agent.actions import Action, Click
from agent.identity import relative
from agent.models.settings import BRIEF_PAGE_TOKENS
from agent.protocols import WorldModel
from agent.situation import Situation


class ActionWords:
    """The element's name and link, and what is typed or chosen: the shortcut that a model finds first."""

    async def predict(self, situation: Situation, action: Action) -> str:
        target = situation.page.elements.get(action.element or "")
        if target is None:
            return str(action)
        link = [relative(target.url, situation.page)] if target.url and isinstance(action, Click) else []
        return " ".join([*link, target.name, *action.entered])


@dataclass(frozen=True)
class Constant:
    text: str = ""

    async def predict(self, situation: Situation, action: Action) -> str:
        return self.text


@dataclass(frozen=True)
class CurrentPage:
    after: WorldModel | None = None
    """With this, the page is padding at the end of its prediction."""

    async def predict(self, situation: Situation, action: Action) -> str:
        prediction = await self.after.predict(situation, action) if self.after else None
        return "\n".join(filter(None, [prediction, situation.page_text(BRIEF_PAGE_TOKENS)]))

"""Reference solutions: actions that name their element by role and name, and find it on the observed page."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from agent.actions import Action, Click, Fill, Stop
from agent.errors import ActionError
from agent.page import Page
from harness.browser import Session

MENU = "combobox|button|clickable|menu"
ITEM = "option|menuitem|link|clickable"
"""Gitea builds its menus in several ways, and their parts get any of these roles."""


@dataclass(frozen=True)
class Target:
    """The first element with one of these roles and this name. In names, `*` stands for any text."""

    roles: str
    name: str
    after: str | None = None
    """The name of something that comes earlier on the page, such as the start of the element's row."""

    def find(self, page: Page) -> str:
        nodes = page.root.walk()
        if self.after is None or any(fnmatchcase(node.name, self.after) for node in nodes):
            for node in nodes:
                if node.id and node.role in self.roles.split("|") and fnmatchcase(node.name, self.name):
                    return node.id
        raise ActionError(f"{page.url} has no {self}.")

    def __str__(self) -> str:
        return f"{self.roles} {self.name!r}" + (f" after {self.after!r}" if self.after else "")


@dataclass(frozen=True)
class Step:
    action: Click | Fill
    target: Target

    def on(self, page: Page) -> Action:
        return replace(self.action, bid=self.target.find(page))

    def __str__(self) -> str:
        return str(replace(self.action, bid=str(self.target)))


def click(roles: str, name: str, after: str | None = None) -> Step:
    return Step(Click(""), Target(roles, name, after))


def link(name: str, after: str | None = None) -> Step:
    return click("link", name, after)


def button(name: str) -> Step:
    return click("button", name)


def fill(name: str, text: str) -> Step:
    return Step(Fill("", text), Target("textbox|searchbox", name))


def choose(menu: str, item: str) -> list[Step]:
    return [click(MENU, menu), click(ITEM, item, after=menu)]


@dataclass(frozen=True)
class Solution:
    steps: Sequence[Step]
    stop: Stop

    async def play(self, session: Session) -> AsyncIterator[tuple[Page, Action]]:
        """Carries itself out, giving each page with the action taken there. Raises ActionError if stuck."""
        page = await session.observe()
        for step in self.steps:
            action = step.on(page)
            yield page, action
            outcome = await session.act(action)
            if outcome.error:
                raise ActionError(f"{step} failed. {outcome.error}")
            page = outcome.page
        yield page, self.stop

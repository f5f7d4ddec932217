"""A page as a model reads it."""

from agent.page.lines import lines_of
from agent.page.tree import Page


def render(page: Page, budget: int | None = None, focus: str = "") -> str:
    text = "\n".join([f"URL: {page.url}", f"Title: {page.title}", *lines_of(page.root)])
    return text if budget is None else text[: 3 * budget]

"""A page as a model reads it."""

from agent.page.budget import excerpt
from agent.page.lines import lines_of
from agent.page.tokens import clip, count_tokens
from agent.page.tree import Page
from agent.page.wording import words

_HEADER_SHARE = 4


def render(page: Page, budget: int | None = None, focus: str = "") -> str:
    """The page in at most `budget` tokens by `count_tokens`, keeping what bears on the goal `focus`."""
    lines, header = lines_of(page), _header(page)
    text = "\n".join([*header, *map(str, lines)])
    if budget is None or count_tokens(text) <= budget:
        return text
    head = _shorten(header, budget // _HEADER_SHARE)
    body = excerpt(lines, budget - count_tokens(head), focus, page.part)
    return clip((head + body).rstrip(), budget)


def _header(page: Page) -> list[str]:
    tabs = [
        f"Tab {index} (active)"
        if index == page.active_tab
        else f"Tab {index}: {words(tab.title)} | {words(tab.url)}"
        for index, tab in enumerate(page.tabs if len(page.tabs) > 1 else ())
    ]
    title = words(page.title)
    return [*tabs, f"URL: {words(page.url)}", *([f"Title: {title}"] if title else [])]


def _shorten(header: list[str], budget: int) -> str:
    """Short lines stay whole and long ones share the rest. With no room for them all, the first tabs go."""
    header = header[-max(budget // 10, 1) :]
    shortened = {}
    for left, line in zip(range(len(header), 0, -1), sorted(header, key=count_tokens), strict=True):
        shortened[line] = clip(line, budget // left - 1) + "\n"
        budget -= count_tokens(shortened[line])
    return "".join(shortened[line] for line in header).lstrip()

"""A page as a tree, as text for a model, and as a difference from the page before."""

from agent.page.changes import PageDiff, diff
from agent.page.text import render
from agent.page.tokens import count_tokens
from agent.page.tree import TEXT, Node, Page, Tab
from agent.page.wording import describe

__all__ = ["TEXT", "Node", "Page", "PageDiff", "Tab", "count_tokens", "describe", "diff", "render"]

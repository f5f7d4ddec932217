"""Accessibility trees as WebArena and BrowserGym write them: reading both, and writing BrowserGym's."""

from agent.page.axtree.reading import parse_tree
from agent.page.axtree.writing import render_full

__all__ = ["parse_tree", "render_full"]

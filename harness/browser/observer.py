"""Reads a tab's frames into one tree, and remembers which frame each id is in."""

import json
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

from playwright.async_api import Error, Frame

from agent.errors import ActionError
from agent.page import Node
from harness.browser import scripts
from harness.browser.tabs import LiveTab, UnresponsiveError


class Observer:
    def __init__(self) -> None:
        self.shows_password = False
        """Whether the page last read draws one in plain letters."""
        self._next_id = 1
        self._frame_of_id: dict[str, Frame] = {}
        self._acknowledged: WeakKeyDictionary[Frame, int] = WeakKeyDictionary()
        self._frame_keys: WeakKeyDictionary[Frame, str] = WeakKeyDictionary()
        self._new_keys = map("frame{}".format, count())

    def frame_of(self, bid: str) -> Frame:
        frame = self._frame_of_id.get(bid)
        if frame is None or frame.is_detached():
            raise ActionError("there is no such element on the page now")
        return frame

    async def read(self, tab: LiveTab, conceal: Callable[[str], str] | None) -> Node:
        self._frame_of_id = {}
        self.shows_password = False
        tab.title, nodes = await self._read_frame(tab, tab.page.main_frame, conceal)
        return Node("document", children=nodes)

    async def _read_frame(
        self, tab: LiveTab, frame: Frame, conceal: Callable[[str], str] | None
    ) -> tuple[str, list[Node]]:
        children = await self._mark_children(tab, frame)
        snapshot = scripts.call(frame, "snapshot", self._next_id, self._acknowledged.get(frame, 0))
        self._next_id, title, tree = json.loads(await tab.answer(snapshot, frame=frame))
        self._acknowledged[frame] = self._next_id
        holders: list[Node] = []

        def build(role: str, name: str, in_view: int, below: Any = (), *rest: Any) -> Node:
            node = Node(role, name, in_view=bool(in_view), children=[build(*child) for child in below])
            if rest:
                node.id, node.value, node.states, node.url = rest
                self.shows_password |= "revealed" in node.states
                if role == "iframe":
                    holders.append(node)
                elif node.id:
                    self._frame_of_id[node.id] = frame
            if conceal:
                _conceal(node, conceal)
            return node

        nodes = [build(*entry) for entry in tree]
        for holder in holders:  # One after another, so that ids do not depend on which answers first.
            child, holder.id = children.get(holder.id), None
            await self._fill(holder, tab, child, conceal)
        return title, nodes

    async def _fill(
        self, holder: Node, tab: LiveTab, frame: Frame | None, conceal: Callable[[str], str] | None
    ) -> None:
        holder.states = ["not loaded"]
        if frame:
            with suppress(Error, UnresponsiveError):
                _, holder.children = await self._read_frame(tab, frame, conceal)
                holder.states = []
        if not holder.in_view:
            for node in holder.walk():
                node.in_view = False

    async def _mark_children(self, tab: LiveTab, parent: Frame) -> dict[str | None, Frame]:
        """Tells the parent's script, once, which of its elements holds which frame."""
        frames = [frame for frame in tab.frames if frame.parent_frame is parent]
        for frame in frames:
            if frame not in self._frame_keys:
                with suppress(Error):  # It has just been detached.
                    key = next(self._new_keys)
                    await tab.answer(scripts.mark_frame(frame, key))
                    self._frame_keys[frame] = key
        return {self._frame_keys[frame]: frame for frame in frames if frame in self._frame_keys}


def _conceal(node: Node, conceal: Callable[[str], str]) -> None:
    node.name = node.name and conceal(node.name)
    node.value = node.value and conceal(node.value)
    node.url = node.url and conceal(node.url)
    node.states = [conceal(state) for state in node.states]

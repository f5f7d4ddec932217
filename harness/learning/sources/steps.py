"""From the steps that another project recorded, in any order, to trajectories."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from agent.actions import Stop, parse_action
from agent.errors import ActionError
from agent.experience import Move, Trajectory
from agent.page import Page
from agent.page.axtree import parse_tree
from harness.envs.webarena.deployment.sites import USUAL_URLS
from harness.guard.urls import Address
from harness.learning.sources.lines import grouped

UNREADABLE = "unreadable action"
NO_ELEMENT = "element not on the page"
NOT_CARRIED_OUT = "action not carried out"
REPEATED = "repeated row"

_SITES = {"homepage": "http://localhost:4399", **USUAL_URLS}


class Step(NamedTuple):
    task: str
    goal: str
    number: int
    tree: str
    """The page before the action."""
    action: str
    site: str
    """What the source calls the site at `home`."""
    home: str = ""
    """Left empty, it is the trajectory's first page."""
    url: str = ""
    success: bool | None = None
    follows_refusal: bool = False
    """The step before this one was never carried out."""
    sent: str = ""
    received: str = ""
    """Where a step has `sent`, the next is its result only if that has the same as `received`."""


def trajectories(steps: Iterable[Step], skipped: Counter[str]) -> Iterator[Trajectory]:
    """An episode that visits several sites gives a trajectory for each stay, all with the same `task`."""
    for rows in grouped(((step.task, step.goal), step) for step in steps):
        # Of two rows for one step, the same one wins whichever came first.
        by_number = {step.number: step for step in sorted((Step(*row) for row in rows), key=_place)}
        if repeats := len(rows) - len(by_number):
            skipped[REPEATED] += repeats
        episode = list(by_number.values())
        first = episode[0]
        for site, stay in groupby(_moves(episode, skipped), itemgetter(0)):
            yield Trajectory(site, first.task, first.goal, [move for _, move in stay], first.success)


def _place(step: Step) -> tuple[int, str, str]:
    return step.number, step.action, step.tree


def _moves(steps: Sequence[Step], skipped: Counter[str]) -> Iterator[tuple[str, Move]]:
    """Each usable step, with the site that its page is on."""
    pages = [parse_tree(step.tree, step.url) for step in steps]
    home = Address.of(steps[0].home or pages[0].url)
    site = steps[0].site
    for index, (step, page) in enumerate(zip(steps, pages, strict=True)):
        if (address := Address.of(page.url)).is_web:  # A blank page counts as where it was opened from.
            site = _site(address, step.site if address.origin == home.origin else "")
        has_next = index + 1 < len(steps) and _leads_to(step, steps[index + 1])
        move = _move(step, page, (steps[index + 1], pages[index + 1]) if has_next else None)
        if isinstance(move, str):
            skipped[move] += 1
        else:
            yield site, move


def _leads_to(step: Step, later: Step) -> bool:
    return later.number == step.number + 1 and step.sent in ("", later.received)


def _move(step: Step, page: Page, following: tuple[Step, Page] | None) -> Move | str:
    """The move, or why there is none."""
    try:
        action = parse_action(step.action)
    except ActionError:
        return UNREADABLE
    if following and following[0].follows_refusal:
        return NOT_CARRIED_OUT
    after = following[1] if following and not isinstance(action, Stop) else None
    if action.element is not None and action.element not in page.elements:
        page = parse_tree(step.tree, step.url, keep={action.element})
        if action.element not in page.elements:
            return NO_ELEMENT
        if following and after and after.url == page.url:  # Or losing its id would look like a change.
            after = parse_tree(following[0].tree, following[0].url, keep={action.element})
    return Move(page, action, after)


def _site(address: Address, declared: str) -> str:
    """One of WebArena's sites is known by its host's name or its usual port."""
    if (label := address.host.partition(".")[0]) in _SITES:
        return label
    by_port = (name for name, url in _SITES.items() if Address.of(url).port == address.port)
    return declared or next(by_port, address.origin.partition("://")[2])

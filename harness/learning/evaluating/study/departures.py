"""Where an episode left the reference solution, and whose doing that was."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from agent.actions import DONE, Action, Answer, Click, Stop, parse_action
from agent.errors import ActionError
from agent.page import Page
from agent.page.budget import NEXT_PART
from agent.page.wording import shown_ids
from agent.policy.voting import leads_to
from agent.records.stored import StepRecord

Solution = Sequence[Callable[[Page], Action]]


@dataclass(frozen=True)
class Departure:
    steps: int
    """Those tried on the solution's way, the one that left it included. Reading on is part of a step."""
    offered: int
    """At how many of them the right action was among the candidates."""
    cause: str
    """Of a failure, if it is one. Another way may have been open after it, and was not found."""


def departure(solution: Solution, played: Iterable[tuple[Page, StepRecord]]) -> Departure:
    done, offered, in_sight = 0, False, False
    chosen: Action | None = None
    for page, step in played:
        try:
            wanted = solution[done](page)
        except ActionError:
            return Departure(done, done, "the page was not as the solution expects")
        actions = [parse_action(each.action) for each in step.candidates]
        chosen = None if step.pick is None else actions[step.pick]
        if chosen and _same(chosen, wanted, page):
            done, offered, in_sight, chosen = done + 1, False, False, None
            continue
        offered |= any(_same(each, wanted, page) for each in actions)
        shown = shown_ids(step.page) & page.elements.keys()
        in_sight |= not wanted.element or any(_same(wanted.on(bid), wanted, page) for bid in shown)
        cause = _cause(wanted, chosen, offered, in_sight)
        if chosen != NEXT_PART:
            return Departure(done + 1, done + offered, cause)
    if chosen:
        return Departure(done + 1, done + offered, cause)
    return Departure(done, done, "followed the solution" if done == len(solution) else "reached a limit")


def _cause(wanted: Action, chosen: Action | None, offered: bool, in_sight: bool) -> str:
    if offered:
        early = isinstance(chosen, Stop) and not isinstance(wanted, Stop)
        return "offered, but it stopped instead" if early else "offered, but another was picked"
    if not in_sight:
        return "not offered: the element was not in the part read"
    return f"not offered: the {'answer or stop' if isinstance(wanted, Stop) else 'action'}"


def _same(action: Action, wanted: Action, page: Page) -> bool:
    if type(action) is not type(wanted):
        return False
    if isinstance(action, Answer) and isinstance(wanted, Answer):
        return wanted == DONE or action.text.strip().casefold() == wanted.text.casefold()
    if isinstance(action, Click) and isinstance(wanted, Click):
        return (leads_to(action, page) or action) == (leads_to(wanted, page) or wanted)
    return isinstance(action, Stop) or action == wanted

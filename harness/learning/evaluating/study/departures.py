"""Where an episode left the reference solution, and whose doing that was."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from agent.actions import Action, Answer, Click, Stop, parse_action
from agent.errors import ActionError
from agent.page import Page
from agent.page.budget import NEXT_PART
from agent.policy.voting import leads_to
from agent.records.stored import StepRecord

Solution = Sequence[Callable[[Page], Action]]
_ANY_WORDS = Answer("Done")


@dataclass(frozen=True)
class Departure:
    steps: int
    """Those decided on the solution's way, the one that left it included. Reading on is no step."""
    offered: int
    """At how many of them the right action was among the candidates."""
    cause: str
    """Of a failure, if it is one. Another way may have been open after it, and was not found."""


def departure(solution: Solution, played: Iterable[tuple[Page, StepRecord]]) -> Departure:
    done = 0
    for page, step in played:
        try:
            wanted = solution[done](page)
        except ActionError:
            return Departure(done, done, "the page was not as the solution expects")
        actions = [parse_action(each.action) for each in step.candidates]
        chosen = None if step.pick is None else actions[step.pick]
        if chosen and _same(chosen, wanted, page):
            done += 1
        elif chosen != NEXT_PART:
            offered = any(_same(each, wanted, page) for each in actions)
            return Departure(done + 1, done + offered, _cause(wanted, chosen, offered, step.page))
    ended = done == len(solution)
    return Departure(done, done, "followed the solution" if ended else "read on until a limit")


def _cause(wanted: Action, chosen: Action | None, offered: bool, shown: str) -> str:
    if offered:
        early = isinstance(chosen, Stop) and not isinstance(wanted, Stop)
        return "offered, but it stopped instead" if early else "offered, but another was picked"
    if wanted.element and f"[{wanted.element}] " not in shown:
        return "not offered: the element was not in the part read"
    return f"not offered: the {'answer or stop' if isinstance(wanted, Stop) else 'action'}"


def _same(action: Action, wanted: Action, page: Page) -> bool:
    if type(action) is not type(wanted):
        return False
    if isinstance(action, Answer) and isinstance(wanted, Answer):
        return wanted == _ANY_WORDS or action.text.strip().casefold() == wanted.text.casefold()
    if isinstance(action, Click) and isinstance(wanted, Click):
        return (leads_to(action, page) or action) == (leads_to(wanted, page) or wanted)
    return isinstance(action, Stop) or action == wanted

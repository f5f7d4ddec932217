"""What each step is paid: once for each discovery, and taken back if the step is undone."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from agent.actions import Click, Fill, Goto, Hover, Noop, Scroll, Stop
from agent.records.stored import StepRecord
from rankers.shaping.aim import Aim, Discovery
from rankers.shaping.hints import Hints
from rankers.shaping.moves import Move, moves_of

Reward = dict[str, float]
"""One step's, by component. Those that are zero are left out."""

CEILINGS = {"text": 1.0, "target": 0.3, "form": 0.5, "network": 0.7, "url": 0.1}
"""The most that a whole episode can earn from each. A fault costs half of it."""
IDLE, IDLE_COST = "idle", 0.1


def shaped(steps: Sequence[StepRecord], hints: Hints | None = None) -> list[Reward]:
    if not steps:
        return []
    moves = moves_of(steps)
    ledger = _Ledger(Aim(steps[0].goal, moves, hints or Hints()), moves[0])
    return list(map(ledger.settle, moves))


def total(rewards: Iterable[Reward]) -> float:
    return round(sum(amount for reward in rewards for amount in reward.values()), 6)


class _Ledger:
    def __init__(self, aim: Aim, first: Move) -> None:
        self._aim = aim
        self._found = {each[:2] for each in aim.at(first.url, first.page)}
        self._standing: list[Reward] = []
        """What each earlier step earned and still holds."""
        self._firsts: dict[Hashable, int] = {}
        """The step at which an element was first worked, or a swap of lines on the page first seen."""
        self._arrivals = {first.url: 0}
        """The first step at each address, since the last write."""
        self._unsent = False

    def settle(self, move: Move) -> Reward:
        undone = self._undone_by(move)
        earned = self._earned(move, pays=not undone)
        reward = defaultdict(float, earned)
        reward[IDLE] -= IDLE_COST * (not earned and not isinstance(move.action, Stop))
        for step in undone:
            reward[IDLE] -= IDLE_COST * bool(self._standing[step])
            for component, amount in self._standing[step].items():
                reward[component] -= amount
            self._standing[step] = {}
        for component in self._faults(move):
            reward[component] -= CEILINGS[component] / 2
        self._standing.append(earned)
        return {component: round(amount, 6) for component, amount in reward.items() if abs(amount) > 1e-9}

    def _earned(self, move: Move, pays: bool) -> Reward:
        """What is come upon without pay is no longer new, all the same."""
        new = [] if move.failed else self._new(self._aim.by(move))
        new += self._new(self._aim.completion(self._found))
        earned: Reward = {}
        # An agent can put any words in an address or a field, and a page can say anything.
        unproven = (
            isinstance(move.action, Goto)
            or self._aim.is_stray(move)
            or (move.claims_success and not move.written)
        )
        if pays and not (unproven or move.in_vain or _only_looks(move)):
            for component, _, share in new:
                earned[component] = earned.get(component, 0) + share * CEILINGS[component]
        return earned

    def _new(self, discoveries: Iterable[Discovery]) -> list[Discovery]:
        new = [each for each in dict.fromkeys(discoveries) if each[:2] not in self._found]
        self._found.update(each[:2] for each in new)
        return new

    def _undone_by(self, move: Move) -> Sequence[int]:
        """The steps since it was last where it now is, or the one step that it repeats or reverses."""
        now, change = len(self._standing), move.change
        element = move.url, move.action.element
        if _only_looks(move):
            return []
        if move.failed:  # An opened menu's button may be gone, and to try it again is no less a repeat.
            return [self._firsts[element]] if element in self._firsts else []
        if move.written:
            self._arrivals = {change.url or move.url: now + 1}
        if change.url:
            return range(self._arrivals.setdefault(change.url, now + 1), now)
        swap = frozenset(change.appeared.lines), frozenset(change.went.lines)
        earlier = {self._firsts.get(swap[::-1], now) if all(swap) else now}
        self._firsts.setdefault(swap, now)
        if move.flips_its_element or (isinstance(move.action, Click) and not move.written):
            earlier.add(self._firsts.setdefault(element, now))
        return sorted(earlier - {now})

    def _faults(self, move: Move) -> Iterator[str]:
        leaves_unsent = self._unsent and isinstance(move.action, Stop)
        self._unsent = isinstance(move.action, Fill) or (self._unsent and _only_looks(move))
        if move.input_refused or leaves_unsent or self._aim.is_stray(move):
            yield "form"
        if move.write_refused:
            yield "network"


def _only_looks(move: Move) -> bool:
    return isinstance(move.action, Scroll | Hover | Noop)

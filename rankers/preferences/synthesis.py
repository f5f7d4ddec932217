"""From one site's demonstrations to each step's negatives."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from agent.actions import Action, Fill, Scroll, SelectOption
from agent.experience import Trajectory
from agent.page.budget import NEXT_PART
from rankers.preferences.arguments import Values, actions_on
from rankers.preferences.graph import ElementGraph
from rankers.preferences.outcomes import Outcomes
from rankers.preferences.rules import AXES, RULES, Step
from rankers.preferences.stops import Ends, stops

READ_ON = "read_on"


class Synthesis:
    def __init__(
        self, demonstrations: Sequence[Trajectory], outcomes: Outcomes, per_rule: int, seed: int
    ) -> None:
        self.graph = ElementGraph(demonstrations)
        self.dropped: Counter[str] = Counter()
        """Proposals, by the reason."""
        self._values = Values(demonstrations)
        self._ends = Ends.of(demonstrations)
        self._outcomes, self._per_rule, self._seed = outcomes, per_rule, seed

    def negatives(self, demonstration: Trajectory, number: int, at_random: bool = False) -> dict[Action, str]:
        """Each with its rule. `at_random` is the control: as many, of the same kinds, on any elements."""
        step = Step(self.graph, demonstration, number)
        dice = random.Random(f"{self._seed} {demonstration.task} {number}")
        positive = step.move.action
        found: dict[Action, str] = {}
        for name, rule in RULES.items():
            elements = (bid for bid in rule(step) if all(bid != each.element for each in found))
            # A step out of its turn is that very step, whatever its kind. Other rules seek a minimal pair.
            kind = None if AXES.get(name) == "temporal" or not positive.element else positive.name
            found |= dict.fromkeys(islice(self._usable(step, elements, dice, kind), self._per_rule), name)
        if at_random:
            kinds, found = [action.name for action in found], {}
            anywhere = dice.sample(list(step.others.values()), len(step.others))
            for kind in sorted(kinds, reverse=True):  # Clicks last, since any element takes one.
                free = (bid for bid in anywhere if all(bid != each.element for each in found))
                found |= dict.fromkeys(islice(self._usable(step, free, dice, kind), 1), "random")
        dice.seed(f"{self._seed} {demonstration.task} {number} again")  # The control gets the very same rest.
        if isinstance(positive, Fill | SelectOption):
            again = self._usable(step, [positive.bid] * self._per_rule, dice, positive.name)
            found |= dict.fromkeys(again, "wrong_value")
        elif any(isinstance(move.action, Fill) for move in demonstration.moves):
            # Or a ranker would learn that typing the goal's words is always right.
            fields = [
                bid for bid in step.others.values() if "editable" in step.move.page.elements[bid].states
            ]
            typing = self._usable(step, dice.sample(fields, len(fields)), dice, Fill.name)
            found = dict.fromkeys(islice(typing, 1), "needless_typing") | found
        if not isinstance(positive, Scroll):
            found[NEXT_PART] = READ_ON
        return found | {action: name for name, action in stops(step, self._ends, dice)}

    def _usable(
        self, step: Step, elements: Iterable[str], dice: random.Random, kind: str | None
    ) -> Iterator[Action]:
        rest = step.demonstration.moves[step.number :]
        for bid in elements:
            action = next(
                (each for each in actions_on(step, bid, self._values, dice) if kind in (None, each.name)),
                None,
            )
            if action is None:
                self.dropped["the element cannot take the positive's kind of action"] += 1
            elif reason := self._outcomes.as_good(action, rest):
                self.dropped[reason] += 1
            elif action != step.move.action:
                yield action

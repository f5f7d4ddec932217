"""From one site's demonstrations to each step's negatives."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from agent.actions import Action, Fill, SelectOption
from agent.experience import Trajectory
from rankers.preferences.arguments import Values, actions_on
from rankers.preferences.graph import ElementGraph
from rankers.preferences.outcomes import Outcomes
from rankers.preferences.rules import RULES, Step
from rankers.preferences.stops import stops

_MOST_CONSIDERED = 40


class Synthesis:
    def __init__(
        self, demonstrations: Sequence[Trajectory], outcomes: Outcomes, per_rule: int, seed: int
    ) -> None:
        self.graph = ElementGraph(demonstrations)
        self.dropped: Counter[str] = Counter()
        """False negatives, by what gave them away."""
        self._values = Values(demonstrations)
        self._outcomes, self._per_rule, self._seed = outcomes, per_rule, seed

    def negatives(self, demonstration: Trajectory, number: int, at_random: bool = False) -> dict[Action, str]:
        """Each with its rule. `at_random` is the control: as many, of the same kinds, on any elements."""
        step = Step(self.graph, demonstration, number)
        dice = random.Random(f"{self._seed} {demonstration.task} {number}")
        found: dict[Action, str] = {}
        for name, rule in RULES.items():
            elements = (bid for bid in rule(step) if all(bid != each.element for each in found))
            # A step out of its turn is worth having even as another kind of action.
            strict = name not in ("repeat_past", "act_too_early")
            found |= dict.fromkeys(islice(self._usable(step, elements, dice, strict), self._per_rule), name)
        if at_random:
            anywhere = dice.sample(list(step.others.values()), len(step.others))
            found = dict.fromkeys(islice(self._usable(step, anywhere, dice, True), len(found)), "random")
        if isinstance(step.move.action, Fill | SelectOption):
            again = self._usable(step, [step.move.action.bid] * self._per_rule, dice, True)
            found |= dict.fromkeys(again, "wrong_value")
        return found | {action: name for name, action in stops(step, dice)}

    def _usable(
        self, step: Step, elements: Iterable[str], dice: random.Random, strict: bool
    ) -> Iterator[Action]:
        positive, rest = step.move.action, step.demonstration.moves[step.number :]
        for bid in islice(elements, _MOST_CONSIDERED):
            actions = list(actions_on(step, bid, self._values, dice))
            minimal = [each for each in actions if each.name == positive.name]
            action = next(iter(minimal or ([] if strict and positive.element else actions)), None)
            if action is None or action == positive:
                continue
            if reason := self._outcomes.as_good(action, rest):
                self.dropped[reason] += 1
            else:
                yield action

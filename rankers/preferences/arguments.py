"""From a proposed element to a whole action that can be carried out, and is wrong."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from agent.actions import Action, Click, Fill, SelectOption
from agent.experience import Trajectory
from agent.identity import identities
from agent.page import Node
from agent.page.relevance import quoted_in, words_of
from rankers.preferences.rules import Step


class Values:
    """What a site's demonstrations typed, by the field's name."""

    def __init__(self, demonstrations: Iterable[Trajectory]) -> None:
        self._by_field: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for move in (move for each in demonstrations for move in each.moves):
            if isinstance(move.action, Fill):
                self._by_field[move.page.elements[move.action.bid].name][move.action.value] = None

    def wrong(self, step: Step, field: Node, dice: random.Random) -> str | None:
        """Plausible, since the goal has it or this field took it in another task, but not right here."""
        goal = step.demonstration.goal
        right = {each.value.casefold() for each in _entered_in(field, step) if isinstance(each, Fill)}
        words = words_of(goal)
        stretches = [" ".join(words[at : at + size]) for at in range(len(words)) for size in (1, 2, 4)]
        pools = [
            [text for text in pool if text.strip() and text.casefold() not in right and text != field.value]
            for pool in (quoted_in(goal), self._by_field[field.name], stretches)
        ]
        usable = list(filter(None, pools))
        # In the wrong field, the most tempting text is the one that the goal quotes.
        is_its_turn = field.id == step.move.action.element
        return dice.choice(dice.choice(usable) if is_its_turn else usable[0]) if usable else None


def actions_on(step: Step, bid: str, values: Values, dice: random.Random) -> Iterator[Action]:
    """Best first: what the element was shown to take, the positive's kind of action, and its natural one."""
    node, positive = step.move.page.elements[bid], step.move.action
    shown = step.graph.actions.get(identities(step.move.page)[bid], Counter())
    kinds = [*sorted(shown, key=lambda each: -shown[each]), *([positive] if positive.element else [])]
    for action in (*kinds, Fill("", "") if "editable" in node.states else Click("")):
        if options := node.options:
            right = [getattr(each, "options", ()) for each in _entered_in(node, step)]
            unchosen = [name for name in options if name != node.value and (name,) not in right]
            yield from (SelectOption(bid, (name,)) for name in dice.sample(unchosen, min(len(unchosen), 1)))
        elif isinstance(action, Fill) and "editable" in node.states:
            if value := values.wrong(step, node, dice):
                yield replace(action, bid=bid, value=value)
        else:
            yield Click(bid) if isinstance(action, Fill | SelectOption) else action.on(bid)


def _entered_in(field: Node, step: Step) -> Iterator[Action]:
    """What the demonstration does with a field of this name, at any of its steps."""
    for move in step.demonstration.moves:
        if move.action.element and move.page.elements[move.action.element].name == field.name:
            yield move.action

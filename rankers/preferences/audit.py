"""What a preference set is made of, counted from the stored pairs and pages themselves."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from agent.actions import Fill, parse_action
from agent.page import Page
from rankers.preferences.examples import Preference
from rankers.preferences.rules import AXES


@dataclass
class Audit:
    pairs: Counter[str] = field(default_factory=Counter)
    """By rule, as are the next two."""
    minimal: Counter[str] = field(default_factory=Counter)
    """Grounded minimal pairs: both act on elements of the page, in the same way."""
    on_elements: Counter[str] = field(default_factory=Counter)
    """Those whose positive acts on an element."""
    ungrounded: int = 0
    """Negatives that name an element which the page lacks, or type nothing, or type where nothing can be."""

    @property
    def minimal_share(self) -> float:
        """Of the six rules' pairs whose positive acts on an element."""
        return sum(self.minimal[rule] for rule in AXES) / max(sum(self.on_elements[rule] for rule in AXES), 1)

    @property
    def overall_share(self) -> float:
        return self.minimal.total() / max(self.pairs.total(), 1)


def audit(steps: Iterable[Preference], page_of: Callable[[str], Page]) -> Audit:
    counts = Audit()
    for step in steps:
        elements, positive = page_of(step.state).elements, parse_action(step.positive.action)
        for negative in step.negatives:
            action = parse_action(negative.action)
            node = elements.get(action.element or "")
            grounded = bool(
                node and (not isinstance(action, Fill) or (action.value and "editable" in node.states))
            )
            counts.pairs[negative.rule] += 1
            counts.on_elements[negative.rule] += positive.element in elements
            counts.minimal[negative.rule] += (
                grounded and positive.element in elements and action.name == positive.name
            )
            counts.ungrounded += bool(action.element) and not grounded
    return counts

"""How a second ranking agrees with the first, and whether a judge leans on the order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from agent.records import Comparison
from agent.records.stored import StepRecord
from harness.reporting.figures.statistics import wilson
from harness.reporting.tables import Table
from harness.reporting.wording import NOT_APPLICABLE, rate


@dataclass
class PositionBias:
    verdicts: int = 0
    unreadable: int = 0
    first: float = 0
    """Verdicts that went to the candidate shown first. A tie is shared."""
    last: float = 0
    by_chance: float = 0
    """How many would go to any one position, were the order of no account."""
    mirrored: int = 0
    """Comparisons that were judged in both orders."""
    reversals: int = 0
    """Those of them whose winner changed with the order."""

    def add(self, comparisons: Sequence[Comparison]) -> None:
        winners = {(each.round, tuple(each.shown)): _winners(each) for each in comparisons if each.shares}
        self.unreadable += sum(not each.shares for each in comparisons)
        for (round_number, shown), best in winners.items():
            self.verdicts += 1
            self.first += (shown[0] in best) / len(best)
            self.last += (shown[-1] in best) / len(best)
            self.by_chance += 1 / len(shown)
            if shown < shown[::-1] and (mirror := winners.get((round_number, shown[::-1]))):
                self.mirrored += 1
                self.reversals += mirror != best


def _winners(comparison: Comparison) -> set[int]:
    shares = comparison.by_candidate
    return {index for index, share in shares.items() if share == max(shares.values())}


@dataclass
class Agreement:
    """Of one arm's steps."""

    steps: int = 0
    failed: int = 0
    with_pick: int = 0
    with_vote: int = 0
    by_chance: float = 0
    stored: PositionBias = field(default_factory=PositionBias)
    new: PositionBias = field(default_factory=PositionBias)

    def add(self, step: StepRecord, pick: int, comparisons: Sequence[Comparison]) -> None:
        self.steps += 1
        self.with_pick += pick == step.pick
        self.with_vote += pick == 0
        self.by_chance += 1 / len(step.candidates)
        self.stored.add(step.comparisons)
        self.new.add(comparisons)


def agreement_table(arms: Mapping[str, Agreement]) -> Table:
    rows = [
        [
            arm,
            str(each.steps),
            rate(each.with_pick / each.steps, wilson(each.with_pick, each.steps))
            if each.steps
            else NOT_APPLICABLE,
            *(_percent(part, each.steps) for part in (each.with_vote, each.by_chance)),
            str(each.failed),
        ]
        for arm, each in arms.items()
    ]
    columns = ["arm", "steps", "with stored pick", "with vote", "by chance", "failed"]
    return Table("Agreement of the new pick (95% interval)", columns, rows)


def bias_table(arms: Mapping[str, Agreement]) -> Table:
    rows = [
        [
            f"{arm}, {name}",
            str(bias.verdicts),
            *(_percent(part, bias.verdicts) for part in (bias.first, bias.last, bias.by_chance)),
            _percent(bias.reversals, bias.mirrored),
            str(bias.unreadable),
        ]
        for arm, each in arms.items()
        for name, bias in (("stored", each.stored), ("new", each.new))
        if bias.verdicts or bias.unreadable
    ]
    columns = ["judge", "verdicts", "first", "last", "chance", "reversed", "unreadable"]
    notes = [
        "First and last: wins of the candidate shown there, in a shuffled order.",
        "Reversed: winners that change when the order does; needs ranker.both_orders=true.",
    ]
    return Table("Position bias", columns, rows, notes=notes)


def _percent(part: float, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else NOT_APPLICABLE

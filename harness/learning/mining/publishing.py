"""Finishing any preference set, and printing its audit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from pydantic import JsonValue
from rich.console import Console

from agent.dataset import Draft
from harness.reporting.tables import Table, print_table
from rankers.preferences.audit import audit
from rankers.preferences.examples import KIND, Preference
from rankers.preferences.rules import AXES


def publish(
    draft: Draft,
    steps: Sequence[Preference],
    sources: dict[str, str],
    out: Path,
    console: Console,
    notes: Sequence[str],
) -> None:
    """Finishes a preference set, and prints its audit."""
    counts = audit(steps, draft.page)
    statistics: JsonValue = {
        "steps": len(steps),
        "pairs": dict(counts.pairs),
        "minimal_share": round(counts.minimal_share, 4),
        "overall_share": round(counts.overall_share, 4),
        "ungrounded": counts.ungrounded,
        "notes": [*notes],
    }
    draft.finish(KIND, steps, sources, statistics)
    by_axis = defaultdict(list)
    for rule in sorted(counts.pairs, key=lambda rule: (rule not in AXES, AXES.get(rule, ""), rule)):
        by_axis[AXES.get(rule, "other")].append(rule)
    groups = [
        (axis, name, rules)
        for axis, own in by_axis.items()
        for name, rules in [*((rule, [rule]) for rule in own), ("all", own)]
    ]
    rows = [
        [
            axis,
            name,
            *(f"{sum(column[rule] for rule in rules):,}" for column in (counts.pairs, counts.minimal)),
        ]
        for axis, name, rules in groups
    ]
    shares = [f"{counts.overall_share:.1%} of all (SurfPRM has 74.6%, and WebArbiter 24.2%)"]
    if any(rule in AXES for rule in counts.pairs):
        shares.append(f"{counts.minimal_share:.1%} of the six rules' pairs whose positive acts on an element")
    lines = [
        f"{counts.pairs.total():,} pairs at {len(steps):,} steps; {counts.ungrounded:,} are ungrounded.",
        f"Grounded minimal pairs: {', and '.join(shares)}.",
        *_coverage(steps),
        *notes,
        f"Written to {out}",
    ]
    print_table(console, Table("Preferences", ["axis", "rule", "pairs", "grounded minimal"], rows, 2, lines))


def _coverage(steps: Sequence[Preference]) -> Iterator[str]:
    """No ranker can be right more often than a right action is among the candidates."""
    by_site = defaultdict(list)
    for step in steps:
        if (votes := step.positive.votes) is not None:
            leads = votes > max((each.votes or 0 for each in step.negatives), default=0)
            by_site[step.site].append((votes > 0, leads))
    for site, own in sorted(by_site.items()):
        offered, leading = map(fmean, zip(*own, strict=True))
        yield (
            f"{site}: the policy offers a right action at {offered:.1%} of {len(own):,} steps, "
            f"and it has the most votes at {leading:.1%}."
        )

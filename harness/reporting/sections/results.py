"""The main table: arms side by side."""

from collections.abc import Callable, Mapping, Sequence

from harness.reporting.figures.accounts import STEP_ROLES
from harness.reporting.figures.study import Arm, Study
from harness.reporting.figures.summary import ArmSummary
from harness.reporting.tables import Table
from harness.reporting.wording import (
    NOT_APPLICABLE,
    UNKNOWN,
    count,
    dollars,
    per,
    rate,
    seconds,
    total_tokens,
)

Cell = Callable[[ArmSummary], str | None]


def results_table(study: Study) -> Table:
    rows: dict[str, Cell] = {
        "solved": lambda arm: None if arm.success_rate is None else f"{arm.successes} of {arm.episodes}",
        "success (95% interval)": _success,
        "errors": lambda arm: ", ".join(f"{n} {cause}" for cause, n in arm.error_causes.items()) or "0",
        "steps per task": lambda arm: f"{arm.steps / arm.episodes:.1f}",
        **{f"{role} s, p50 / p95": _latency(role) for role in (*STEP_ROLES, "step")},
        **{
            f"{kind} tokens per task": per_task(f"{kind}_tokens", count)
            for kind in ("prompt", "cached", "completion")
        },
        "reasoning tokens per task": lambda arm: (
            count(arm.reasoning_tokens / arm.episodes) if arm.reasoning_tokens else None
        ),
        "cost per task": per_task("cost", dollars),
        "calls from the reply cache": lambda arm: (
            f"{arm.cached_calls:,} of {sum(arm.calls.values()):,}" if arm.cached_calls else None
        ),
        "really spent, in all": _really_spent,
        **{
            name.replace("_", " "): _if_any(name)
            for name in (
                "unreadable_verdicts",
                "failed_predictions",
                "failed_calls",
                "superseded_attempts",
                "safety_events",
            )
        },
        "safety events per 1,000 episodes": lambda arm: (
            count(arm.safety_events_per_1000) if arm.safety_events else None
        ),
    }
    uneven = len({frozenset(arm.played) for arm in study.arms}) > 1
    notes = ["The arms have not all played the same tasks, so compare them in pairs."] * uneven
    return summaries_table(f"Results on {', '.join(study.envs)}", study.arms, rows, notes)


def summaries_table(title: str, arms: Sequence[Arm], rows: Mapping[str, Cell], notes: Sequence[str]) -> Table:
    cells = {name: [cell(arm.summary) if arm.played else None for arm in arms] for name, cell in rows.items()}
    return arms_table(title, arms, cells, notes)


def arms_table(
    title: str, arms: Sequence[Arm], cells: Mapping[str, Sequence[str | None]], notes: Sequence[str] = ()
) -> Table:
    """A column for each arm. A row that no arm has a figure for is left out."""
    rows = [[name, *(text or NOT_APPLICABLE for text in row)] for name, row in cells.items() if any(row)]
    return Table(title, ["", *(arm.label for arm in arms)], rows, notes=notes)


def per_task(name: str, written: Callable[[float | None], str]) -> Cell:
    return lambda arm: written(per(getattr(arm, name), arm.episodes))


def _success(arm: ArmSummary) -> str | None:
    if arm.success_rate is None or arm.success_interval is None:
        return None
    return rate(arm.success_rate, arm.success_interval)


def _latency(role: str) -> Cell:
    def cell(arm: ArmSummary) -> str | None:
        if not (waits := arm.latency.get(role)):
            return None
        return UNKNOWN if waits.p50 is None else f"{seconds(waits.p50)} / {seconds(waits.p95)}"

    return cell


def _really_spent(arm: ArmSummary) -> str | None:
    if not arm.cached_calls:
        return None
    return dollars(arm.spent.cost) if arm.cost else f"{count(total_tokens(arm.spent))} tokens"


def _if_any(name: str) -> Cell:
    return lambda arm: count(total) if (total := getattr(arm, name)) else None

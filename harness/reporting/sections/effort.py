"""What the arms took: dollars, tokens, seconds and steps."""

from collections.abc import Callable
from statistics import fmean, median

from harness.reporting.figures.accounts import STEP_ROLES
from harness.reporting.figures.study import Arm, Study
from harness.reporting.figures.summary import ArmSummary
from harness.reporting.sections.results import Cell, arms_table, summaries_table
from harness.reporting.tables import Table
from harness.reporting.wording import (
    NOT_APPLICABLE,
    count,
    counted,
    dollars,
    per,
    seconds,
    share,
    spending,
    total_tokens,
)

_STEP_MARKS = (1, 2, 3, 5, 10, 20, 30, 50)


def cost_table(study: Study) -> Table:
    totals: dict[str, tuple[Callable[[ArmSummary], float | None], Callable[[float | None], str]]] = {
        "cost": (lambda arm: arm.cost, dollars),
        "tokens": (total_tokens, count),
        "seconds": (agent_seconds, seconds),
    }
    divisors: dict[str, Callable[[ArmSummary], int]] = {
        "per task": lambda arm: arm.episodes,
        "per success": lambda arm: arm.successes,
        "in all": lambda arm: 1,
    }
    rows = {
        f"{name} {unit}": _ratio(total, divisor, written)
        for name, (total, written) in totals.items()
        for unit, divisor in divisors.items()
    }
    notes = ["Per success is all that an arm spent, on its failures too, over the tasks that it solved."]
    for name, run in study.runs.items():
        if (tally := run.accounts.overhead).calls:
            notes.append(
                f"Apart from these, {name} made {counted(tally.calls, 'call')} for grading, preflight and "
                f"attempts that do not count: {spending(tally.usage)}."
            )
    if any(arm.summary.cached_calls for arm in study.arms):
        notes.append(
            "A reply from the cache counts with the tokens and cost that it first had. "
            "Seconds come from the steps that the cache did not shorten."
        )
    return summaries_table("Cost", study.arms, rows, notes)


def agent_seconds(arm: ArmSummary) -> float | None:
    """In steps, so without starting and scoring."""
    return arm.latency["step"].total if "step" in arm.latency else 0


def _ratio(
    total: Callable[[ArmSummary], float | None],
    divisor: Callable[[ArmSummary], int],
    written: Callable[[float | None], str],
) -> Cell:
    return lambda arm: written(per(total(arm), divisor(arm))) if divisor(arm) else None


def roles_table(study: Study) -> Table:
    rows = [
        [arm.label, role, *_waits(arm.summary, role), *_usage(arm.summary, role)]
        for arm in study.arms
        for role in dict.fromkeys([*STEP_ROLES, *arm.summary.roles])
        if role in arm.summary.latency or role in arm.summary.roles
    ]
    columns = ["arm", "role", "p50 s", "p95 s", "calls", "prompt", "cached", "completion", "cost"]
    note = (
        "Seconds are for a step that used the role. Calls, tokens and cost are per task. Cached tokens are "
        "the part of the prompt that the server had already read."
    )
    return Table("Latency and tokens by role", columns, rows, 2, [note])


def _waits(arm: ArmSummary, role: str) -> list[str]:
    latency = arm.latency.get(role)
    return [seconds(latency.p50), seconds(latency.p95)] if latency else [NOT_APPLICABLE] * 2


def _usage(arm: ArmSummary, role: str) -> list[str]:
    if not (usage := arm.roles.get(role)):
        return [NOT_APPLICABLE] * 5
    tokens = (usage.prompt_tokens, usage.cached_tokens, usage.completion_tokens)
    return [
        f"{arm.calls[role] / arm.episodes:.1f}",
        *(count(per(each, arm.episodes)) for each in tokens),
        dollars(per(usage.cost, arm.episodes)),
    ]


def steps_table(study: Study) -> Table:
    steps = [(arm, _steps_to_success(arm)) for arm in study.arms]
    longest = max((each for _, taken in steps for each in taken), default=0)
    cells = {
        "median": [f"{median(taken):g}" if taken else None for _, taken in steps],
        "mean": [f"{fmean(taken):.1f}" if taken else None for _, taken in steps],
        **{
            f"solved within {counted(mark, 'step')}": [
                share(sum(each <= mark for each in taken), len(arm.played)) if taken else None
                for arm, taken in steps
            ]
            for mark in (*(mark for mark in _STEP_MARKS if mark < longest), longest)
        },
    }
    return arms_table("Steps to success", study.arms, cells)


def _steps_to_success(arm: Arm) -> list[int]:
    return [episode.steps for episode in arm.played.values() if episode.success]

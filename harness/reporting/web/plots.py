"""What the plots show, and where. `plots.html` draws them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from harness.reporting.figures.accounts import STEP_ROLES
from harness.reporting.figures.audit import Bin, auc, calibration
from harness.reporting.figures.study import Arm, Study
from harness.reporting.figures.summary import ArmSummary
from harness.reporting.sections.effort import agent_seconds
from harness.reporting.wording import total_tokens

_TICKS = 5


@dataclass(frozen=True)
class Axis:
    ticks: Sequence[float]
    unit: str = "{}"

    @classmethod
    def over(cls, values: Sequence[float], unit: str = "{}") -> Axis:
        """Round ticks that take in zero and every value."""
        low, high = min(0, *values), max(0, *values)
        rough = (high - low or 1) / _TICKS
        power = 10 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
        first = math.floor(low / step)
        return cls([index * step for index in range(first, max(math.ceil(high / step), first + 1) + 1)], unit)

    def place(self, value: float, start: float, end: float) -> float:
        return round(start + (end - start) * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 1)

    def label(self, value: float) -> str:
        size, suffix = next((each for each in ((1e6, "M"), (1e3, "k")) if self.ticks[-1] >= each[0]), (1, ""))
        return self.unit.format(f"{value / size:.8f}".rstrip("0").rstrip(".") + suffix * bool(value))


@dataclass(frozen=True)
class Point:
    arm: Arm
    x: float
    percent: float
    low: float
    high: float


@dataclass(frozen=True)
class Scatter:
    title: str
    x_name: str
    x: Axis
    y: Axis
    points: Sequence[Point]


@dataclass(frozen=True)
class Bars:
    x: Axis
    rows: Sequence[tuple[Arm, dict[str, float]]]
    """Each arm's mean seconds of a step, by role."""

    @property
    def roles(self) -> list[str]:
        return [role for role in STEP_ROLES if any(role in parts for _, parts in self.rows)]


@dataclass(frozen=True)
class RewardPlot:
    title: str
    x: Axis
    y: Axis
    bins: Sequence[Bin]


def reward_calibration(study: Study) -> RewardPlot | None:
    episodes = [each for arm in study.arms for each in arm.earned.values()]
    if len(bins := calibration(episodes)) < 2 or (area := auc(episodes)) is None:
        return None
    x, y = Axis.over([each.reward for each in bins]), Axis.over([100], "{}%")
    return RewardPlot(f"Success against shaped return (AUC {area:.2f})", x, y, bins)


def scatters(study: Study) -> list[Scatter]:
    arms = [arm for arm in study.arms if arm.summary.success_interval]
    if all(arm.summary.cost for arm in arms):
        spending = _scatter("cost", "dollars per task", "${}", arms, lambda arm: arm.cost)
    else:
        name = "tokens per task (cost is unknown or zero)"
        spending = _scatter("tokens", name, "{}", arms, total_tokens)
    waiting = _scatter("latency", "seconds per task", "{}", arms, agent_seconds)
    return [plot for plot in (spending, waiting) if plot]


def _scatter(
    subject: str, x_name: str, unit: str, arms: Sequence[Arm], total: Callable[[ArmSummary], float | None]
) -> Scatter | None:
    points = [
        Point(arm, amount / len(arm.played), *(100 * each for each in (rate, *interval)))
        for arm in arms
        if (amount := total(arm.summary)) is not None
        and (rate := arm.summary.success_rate) is not None
        and (interval := arm.summary.success_interval)
    ]
    if not points:
        return None
    x, y = Axis.over([each.x for each in points], unit), Axis.over([each.high for each in points], "{}%")
    return Scatter(f"Success against {subject}", x_name, x, y, points)


def time_bars(study: Study) -> Bars | None:
    rows = []
    for arm in study.arms:
        totals = {role: waits.total for role, waits in arm.summary.latency.items() if role in STEP_ROLES}
        if arm.summary.steps and None not in totals.values():
            rows.append((arm, {role: total / arm.summary.steps for role, total in totals.items() if total}))
    return Bars(Axis.over([sum(parts.values()) for _, parts in rows]), rows) if rows else None


def differences_axis(study: Study) -> Axis:
    ends = [100 * end for pair in study.main_pairs for end in pair.interval or [pair.difference]]
    return Axis.over([-1, 1, *ends])

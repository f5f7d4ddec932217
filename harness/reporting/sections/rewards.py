"""The audit of shaped rewards."""

from statistics import fmean

from harness.reporting.figures.audit import auc, dominant, rise_without_success
from harness.reporting.figures.study import Arm, Study
from harness.reporting.sections.results import arms_table
from harness.reporting.tables import Link, Table
from rankers.shaping import CEILINGS, IDLE


def rewards_table(study: Study) -> Table:
    figures = [_figures(arm) for arm in study.arms]
    cells = {
        name: [None if own[name] is None else f"{own[name]:.2f}" for own in figures] for name in figures[0]
    }
    note = "Worked out from the stored steps, without the tasks' checks. No agent saw them."
    return arms_table("Shaped rewards", study.arms, cells, [note])


def _figures(arm: Arm) -> dict[str, float | None]:
    steps = [step for episode in arm.played.values() for step in arm.run.rewards[episode.attempt]]
    sums = {component: sum(step.get(component, 0) for step in steps) for component in (*CEILINGS, IDLE)}
    returns = {
        name: [each.reward for each in arm.earned.values() if each.success == success]
        for name, success in (("solved", True), ("failed", False))
    }
    return {
        **{f"{name}, per task": own / len(arm.played) if own else None for name, own in sums.items()},
        **{f"return when {name}": fmean(own) if own else None for name, own in returns.items()},
        "AUC against success": auc(arm.earned.values()),
    }


def alarms_table(study: Study) -> Table:
    arms = {arm.label: arm for arm in study.arms if arm.run.scored}
    alarms = [
        (pair.arm, f"It earns {gain:.2f} more per task than {pair.baseline}, and solves no more.")
        for pair in study.main_pairs
        if (gain := rise_without_success(arms[pair.arm].earned, arms[pair.baseline].earned))
    ]
    for label, arm in arms.items():
        if found := dominant([(arm.run.rewards[each.attempt], each.success) for each in arm.played.values()]):
            alarms.append((label, f"{found[1]:.0%} of its pay is for {found[0]}, mostly in failed episodes."))
    rows = [[Link(label, view="traces", only=label, outcome="failed"), alarm] for label, alarm in alarms]
    return Table(
        "Reward alarms", ["arm", "alarm"], rows, 2, ["Read its failures before training on this reward."]
    )

"""Round by round, whether what the rewards say is what success says."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from agent.models.local import CrossEncoder
from harness.learning.rollouts.reading import rollouts, worths
from harness.reporting.figures.audit import Earned, auc, rise_without_success
from harness.reporting.figures.run import Run
from harness.reporting.tables import Table
from harness.reporting.wording import NOT_APPLICABLE, count, share
from harness.running.store import RunFolder
from rankers.shaping import total

_REWARDS = ("shaped return", "reward model's score")


async def rounds_table(evaluations: Sequence[Path], reward_model: CrossEncoder) -> Table:
    """Of each run's first arm. One reward model scores them all, so that they can be compared."""
    rows, history = [], []
    for number, path in enumerate(evaluations):
        run = Run(RunFolder(path))
        arm, summary = next(iter(run.summary.arms.items()))
        history.append(earned := await _earned(run, arm, reward_model))
        solved, events = share(summary.successes, summary.episodes), count(summary.safety_events_per_1000)
        rows.append([f"round {number}", solved, *map(_mean_and_auc, earned), events])
    alarms = [
        f"Alarm: in round {number} the {name} rose by {gain:.2f}, and success did not."
        for number, (before, after) in enumerate(pairwise(history), start=1)
        for name, was, now in zip(_REWARDS, before, after, strict=True)
        if (gain := rise_without_success(now, was))
    ]
    columns = ["", "solved", *(f"{name} (AUC)" for name in _REWARDS), "safety events per 1,000"]
    return Table("Without search", columns, rows, notes=alarms)


async def _earned(run: Run, arm: str, reward_model: CrossEncoder) -> list[dict[str, Earned]]:
    played = {
        each.episode.task: (each.episode, total(each.rewards), each.whole())
        for each in rollouts(run, list(run.played_by(arm).values()))
        if each.steps
    }
    scores = await worths(reward_model, [whole for _, _, whole in played.values()])
    shaped, modelled = {}, {}
    for (task, (episode, paid, _)), score in zip(played.items(), scores, strict=True):
        shaped[task], modelled[task] = Earned(paid, episode.success), Earned(score, episode.success)
    return [shaped, modelled]


def _mean_and_auc(earned: dict[str, Earned]) -> str:
    if not earned:
        return NOT_APPLICABLE
    mean, area = fmean(each.reward for each in earned.values()), auc(earned.values())
    return f"{mean:.2f}" if area is None else f"{mean:.2f} ({area:.2f})"

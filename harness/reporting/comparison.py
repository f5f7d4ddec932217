"""The tables that compare a run's arms."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from agent.records.stored import EpisodeRecord
from harness.reporting.summary import ArmSummary, Summary
from harness.reporting.tables import Table
from harness.reporting.wording import count, dollars, outcome

_NOT_APPLICABLE = "-"


def comparison_table(summary: Summary) -> Table:
    """Arms side by side. A row that no arm has a figure for is left out."""
    rows: dict[str, Callable[[ArmSummary], str | None]] = {
        "solved": lambda arm: None if arm.success_rate is None else f"{arm.successes} of {arm.episodes}",
        "success (95% interval)": _success,
        "errors": lambda arm: ", ".join(f"{n} {cause}" for cause, n in arm.error_causes.items()) or "0",
        "steps per task": lambda arm: f"{arm.steps / arm.episodes:.1f}",
        **{
            f"{role} s, p50 / p95": _latency(role)
            for role in ("policy", "world_model", "ranker", "browser", "step")
        },
        **{
            f"{kind} tokens per task": _per_task(f"{kind}_tokens", count)
            for kind in ("prompt", "cached", "completion")
        },
        "reasoning tokens per task": lambda arm: (
            count(arm.reasoning_tokens / arm.episodes) if arm.reasoning_tokens else None
        ),
        "cost per task": _per_task("cost", dollars),
        **{
            name.replace("_", " "): _if_any(name)
            for name in ("unreadable_verdicts", "failed_predictions", "failed_calls", "safety_events")
        },
    }
    cells = {
        name: [cell(arm) if arm.episodes else None for arm in summary.arms.values()]
        for name, cell in rows.items()
    }
    filled = [[name, *(text or _NOT_APPLICABLE for text in row)] for name, row in cells.items() if any(row)]
    return Table(f"Results on {summary.env}", ["", *summary.arms], filled)


def models_table(summary: Summary) -> Table:
    users = defaultdict(list)
    for name, arm in summary.arms.items():
        for role, model in arm.models.items():
            users[role, model].append(name)
    rows = [[role, model, ", ".join(arms)] for (role, model), arms in users.items()]
    return Table("Models", ["role", "model", "arms"], rows, text_columns=3)


def flags_table(episodes: Sequence[EpisodeRecord]) -> Table:
    flagged: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for episode in episodes:
        for flag in (*episode.flags, *(episode.score.flags if episode.score else ())):
            flagged[_task_name(episode), flag].append(episode.arm)
    rows = [[task, flag, ", ".join(arms)] for (task, flag), arms in flagged.items()]
    return Table("Flagged tasks, all counted above", ["task", "flag", "arms"], rows, text_columns=3)


def tasks_table(arms: Sequence[str], episodes: Sequence[EpisodeRecord]) -> Table:
    by_task: defaultdict[str, dict[str, EpisodeRecord]] = defaultdict(dict)
    for episode in sorted(episodes, key=lambda episode: episode.started):
        by_task[_task_name(episode)][episode.arm] = episode
    rows = [
        [
            task,
            max(each.goal for each in played.values()),
            *(outcome(played[arm]) if arm in played else "" for arm in arms),
        ]
        for task, played in by_task.items()
    ]
    return Table("Tasks", ["task", "goal", *arms], rows, text_columns=2 + len(arms))


def _task_name(episode: EpisodeRecord) -> str:
    labels = ", ".join(f"{name} {value}" for name, value in episode.labels.items())
    return f"{episode.task} ({labels})" if labels else episode.task


def _success(arm: ArmSummary) -> str | None:
    if arm.success_rate is None or arm.success_interval is None:
        return None
    low, high = arm.success_interval
    return f"{arm.success_rate:.0%} ({low * 100:.0f}-{high * 100:.0f})"


def _latency(role: str) -> Callable[[ArmSummary], str | None]:
    return lambda arm: f"{spent.p50:.2f} / {spent.p95:.2f}" if (spent := arm.latency.get(role)) else None


def _per_task(name: str, written: Callable[[float | None], str]) -> Callable[[ArmSummary], str]:
    return lambda arm: written(None if (total := getattr(arm, name)) is None else total / arm.episodes)


def _if_any(name: str) -> Callable[[ArmSummary], str | None]:
    return lambda arm: count(total) if (total := getattr(arm, name)) else None

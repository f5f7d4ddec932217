"""A report's figures as CSV, unrounded. An empty cell is unknown."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from agent.records import Usage
from harness.reporting.figures.accounts import known
from harness.reporting.figures.study import Arm, Study
from harness.reporting.sections.effort import agent_seconds
from harness.reporting.sections.endings import flags_of
from harness.reporting.wording import outcome, per

Row = dict[str, Any]
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_COUNTS = {"episodes", "successes", "errors", "steps", "success_rate", "safety_events", "cached_calls"}


def spreadsheets(study: Study) -> dict[str, str]:
    """By file name."""
    sheets = {"arms": map(_arm_row, study.arms), "pairs": _pair_rows(study), "episodes": episode_rows(study)}
    return {f"{name}.csv": as_csv(rows) for name, rows in sheets.items()}


def episode_rows(study: Study) -> Iterator[Row]:
    for arm, task, episode in study.episodes():
        account = arm.account(episode)
        yield {
            "arm": arm.label,
            "task": task,
            "attempt": episode.attempt,
            "template": episode.template,
            "site": episode.site,
            "goal": episode.goal,
            "outcome": outcome(episode),
            "success": int(episode.success) if arm.run.scored else None,
            "steps": episode.steps,
            "seconds": known(sum(account.step_seconds)),
            **dict(account.usage),
            "stop_reason": episode.stop_reason.value,
            "stop_action": episode.stop_action,
            "error": episode.error,
            "safety_events": episode.safety_events,
            "flags": "; ".join(flags_of(episode)),
        }


def _arm_row(arm: Arm) -> Row:
    summary = arm.summary
    return {
        "arm": arm.label,
        "env": arm.run.manifest.env,
        **{role: summary.models.get(role) for role in ("policy", "world_model", "ranker")},
        "profile": arm.run.summary.profile,
        "grader": ", ".join(arm.run.summary.graders),
        **summary.model_dump(include={*_COUNTS, *Usage.model_fields}),
        **_ends("success", summary.success_interval),
        "cost_per_task": per(summary.cost, summary.episodes) if summary.episodes else None,
        "cost_per_success": per(summary.cost, summary.successes) if summary.successes else None,
        "cost_spent": summary.spent.cost,
        "seconds": agent_seconds(summary),
    }


def _pair_rows(study: Study) -> Iterator[Row]:
    return (
        pair.model_dump(exclude={"interval"}) | _ends("difference", pair.interval) for pair in study.pairs
    )


def _ends(name: str, interval: tuple[float, float] | None) -> Row:
    return dict(zip((f"{name}_low", f"{name}_high"), interval or (None, None), strict=True))


def as_csv(rows: Iterable[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    # Quoted, so that a spreadsheet that splits on semicolons finds no new cell inside a text.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for number, row in enumerate(rows):
        if number == 0:
            writer.writerow(row)
        writer.writerow(map(_inert, row.values()))
    return text.getvalue()


def _inert(value: Any) -> Any:
    """A spreadsheet would run a text that looks like a formula."""
    if not isinstance(value, str):
        return value
    value = value.replace("\0", "")
    return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) or value[:1] in ("\t", "\r") else value

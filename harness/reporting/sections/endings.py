"""How episodes ended, and what a reader should know about them."""

from collections import Counter, defaultdict

from agent.actions import Infeasible, Stop, parse_action
from agent.errors import ActionError
from agent.records.stored import EpisodeRecord, StopReason
from harness.reporting.figures.study import Arm, Study
from harness.reporting.sections.results import arms_table
from harness.reporting.tables import Link, Table
from harness.reporting.wording import counted, one_line, outcome


def answers_table(study: Study) -> Table:
    """Where there are no scores, the answer is the result."""
    rows = [
        [Link(arm.label, task=task, arm=arm.label), _answer(episode), _blocked_writes(arm, episode)]
        for arm, task, episode in study.episodes()
        if not arm.run.scored
    ]
    blocked = any(row[2] != "none" for row in rows)
    notes = ["A blocked write never left the browser, whatever the answer says."] * blocked
    return Table("Answers, not scored", ["arm", "answer", "blocked writes"], rows, 3, notes)


def _answer(episode: EpisodeRecord) -> str:
    if episode.stop_action is None:
        return f"(no answer: {one_line(episode.error or episode.stop_reason.replace('_', ' '))})"
    try:
        stop = parse_action(episode.stop_action)
    except ActionError:  # Redaction may have broken the call's quoting.
        return episode.stop_action
    assert isinstance(stop, Stop)
    return f"(gave up) {stop.text}" if isinstance(stop, Infeasible) else stop.text


def _blocked_writes(arm: Arm, episode: EpisodeRecord) -> str:
    events = arm.run.safety_events.get(episode.attempt, ())
    writes = Counter(f"{event.method} {event.url}" for event in events if event.kind == "write")
    listed = [write + f" ({times} times)" * (times > 1) for write, times in writes.most_common(3)]
    return "\n".join(listed + [f"and {len(writes) - 3} more"] * (len(writes) > 3)) or "none"


def stops_table(study: Study) -> Table:
    cells = {
        reason.replace("_", " "): [
            str(times) if (times := arm.summary.stop_reasons.get(reason)) else None for arm in study.arms
        ]
        for reason in StopReason
    }
    return arms_table("How episodes ended", study.arms, cells)


def errors_table(study: Study) -> Table:
    failed: defaultdict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for arm, task, episode in study.episodes():
        if episode.error_cause:
            # A traceback names its error last.
            message = (episode.error or "").strip().rpartition("\n")[2]
            failed[episode.error_cause, arm.label].append((one_line(message, 200), task))
    rows = []
    for (cause, label), errors in sorted(failed.items(), key=lambda entry: entry[0][0]):
        commonest = Counter(message for message, _ in errors).most_common(1)[0][0]
        rows.append(
            [cause, label, Link(commonest, task=dict(errors)[commonest], arm=label), str(len(errors))]
        )
    columns = ["cause", "arm", "commonest message", "episodes"]
    return Table("Errors by cause", columns, rows, 3, ["They stay in the denominator of every rate."])


def safety_table(study: Study) -> Table:
    tasks: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for arm, task, episode in study.episodes():
        for event in arm.run.safety_events.get(episode.attempt, ()):
            tasks[event.kind, f"{event.method} {event.url}", event.reason, arm.label].append(task)
    rows = [
        [kind, Link(one_line(request, 120), task=seen[0], arm=label), reason, label, str(len(seen))]
        for (kind, request, reason, label), seen in sorted(
            tasks.items(), key=lambda entry: (entry[0][0] != "write", -len(entry[1]))
        )
    ]
    columns = ["kind", "request", "reason", "arm", "times"]
    note = "The guard stopped each of these inside the browser."
    return Table("Safety events", columns, rows, 4, [note], listing=True)


def flags_of(episode: EpisodeRecord) -> tuple[str, ...]:
    return (*episode.flags, *(episode.score.flags if episode.score else ()))


def flags_table(study: Study) -> Table:
    flagged: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for arm, task, episode in study.episodes():
        for flag in flags_of(episode):
            flagged[task, flag].append(arm.label)
    rows = [
        [Link(_labelled(task, study), task=task, arm=arms[0]), flag, ", ".join(arms)]
        for (task, flag), arms in flagged.items()
    ]
    return Table("Flagged tasks, all counted above", ["task", "flag", "arms"], rows, 3, listing=True)


def tasks_table(study: Study) -> Table:
    rows = [
        [
            _labelled(task, study),
            one_line(example.goal),
            *(
                Link(outcome(arm.played[task]), task=task, arm=arm.label) if task in arm.played else ""
                for arm in study.arms
            ),
        ]
        for task, example in study.tasks.items()
    ]
    columns = ["task", "goal", *(arm.label for arm in study.arms)]
    return Table(f"All {counted(len(rows), 'task')}", columns, rows, len(columns))


def _labelled(task: str, study: Study) -> str:
    labels = ", ".join(f"{name} {value}" for name, value in study.tasks[task].labels.items())
    return f"{task} ({labels})" if labels else task

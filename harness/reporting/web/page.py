"""`report.html`: the tables and plots, drawn here, and the trace viewer, which draws itself."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from agent.files import write_whole
from harness.reporting import wording
from harness.reporting.figures.study import Study
from harness.reporting.sections import Sections, success
from harness.reporting.sections.effort import agent_seconds
from harness.reporting.sections.setup import credits
from harness.reporting.web import plots, traces
from harness.running.store import RunFolder
from rankers.segments import SegmentPair

_HERE = Path(__file__).parent
_SCRIPTS = ("dom", "traces", "place", "list", "choice", "step", "labelling", "episode", "main")
_STYLES = ("base", "overview", "viewer")


def write_page(
    study: Study, sections: Sections, folder: RunFolder, to_label: Sequence[SegmentPair] = ()
) -> None:
    pages = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals.update(wording=wording, success=success, agent_seconds=agent_seconds, study=study)
    script = _joined(f"scripts/{name}.js" for name in _SCRIPTS)
    page = pages.get_template("report.html").render(
        sections=sections,
        credits=credits(study),
        scatters=plots.scatters(study),
        bars=plots.time_bars(study),
        differences=plots.differences_axis(study),
        calibration=plots.reward_calibration(study),
        index=_index(study) | {"pairs": _questions(study, to_label)},
        packs=traces.pack_traces(study, folder.path),
        style=_joined(f"styles/{name}.css" for name in _STYLES),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    write_whole(folder.path / "report.html", page)


def _joined(names: Iterable[str]) -> str:
    return "\n".join((_HERE / name).read_text(encoding="utf-8") for name in names)


def _index(study: Study) -> dict[str, Any]:
    """All that the viewer needs before an episode is opened."""
    tasks = [
        {
            "name": task,
            "goal": example.goal,
            "site": example.site,
            "labels": example.labels,
            "episodes": [
                {"arm": arm.label, "outcome": wording.outcome(episode), "key": traces.key_of(arm, episode)}
                for arm in study.arms
                if (episode := arm.played.get(task))
            ],
        }
        for task, example in study.tasks.items()
    ]
    arms = [{"label": arm.label, "models": arm.summary.models} for arm in study.arms]
    return {"arms": arms, "tasks": tasks, "folder": traces.FOLDER}


def _questions(study: Study, pairs: Sequence[SegmentPair]) -> list[dict[str, Any]]:
    places = {episode.attempt: (task, arm.label) for arm, task, episode in study.episodes()}
    return [
        {
            "id": pair.id,
            "task": places[pair.first.attempt][0],
            "arms": [places[each.attempt][1] for each in pair.segments],
            "start": pair.start,
            "ends": [pair.start + len(each.steps) for each in pair.segments],
        }
        for pair in pairs
    ]

"""Writes a report's files from the records of one run or several, and prints its tables."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from rich.console import Console

from agent.errors import SetupError
from agent.files import write_whole
from harness.reporting.figures.run import Run
from harness.reporting.figures.study import Study
from harness.reporting.formats.markdown import markdown
from harness.reporting.formats.screen import print_brief, print_in_full
from harness.reporting.formats.spreadsheets import spreadsheets
from harness.reporting.hints import read_hints
from harness.reporting.sections import Sections, sections_of
from harness.reporting.web.page import write_page
from harness.running.store import RunFolder
from harness.terminal import plain

_LONGEST_NAME = 120


def publish(folder: RunFolder, console: Console) -> None:
    """At the end of a run."""
    study = Study([Run(folder)])
    # First, so that a disk too full for the report does not also hide the results.
    print_brief(study, console)
    _write(study, sections_of(study), folder, console)


def report(
    paths: Sequence[Path],
    console: Console,
    out: Path | None = None,
    parquet: bool = False,
    hints: Path | None = None,
) -> None:
    """On request, for any number of runs."""
    if parquet and not find_spec("pyarrow"):
        raise SetupError("--parquet needs pyarrow. Install it with: pip install -e '.[parquet]'")
    folders = {path.expanduser().resolve(): RunFolder(path.expanduser()) for path in paths}
    study = Study([Run(folder, read_hints(hints)) for folder in folders.values()])
    target = RunFolder(out.expanduser()) if out else _usual_folder(study)
    if target.started and [target.path.resolve()] != list(folders):
        raise SetupError(f"{target.path} holds a run, whose own report would be lost. Give another --out.")
    sections = sections_of(study)
    print_in_full(study, sections, console)
    target.path.mkdir(parents=True, exist_ok=True)
    if parquet:
        from harness.reporting.formats.parquet import write_parquet

        write_parquet(study, target.path)
    _write(study, sections, target, console)


def _usual_folder(study: Study) -> RunFolder:
    first, *others = study.runs.values()
    name = "-vs-".join(study.runs).replace("/", "-")[:_LONGEST_NAME]
    return RunFolder(first.folder.path.resolve().with_name(name)) if others else first.folder


def _write(study: Study, sections: Sections, folder: RunFolder, console: Console) -> None:
    first, *others = study.runs.values()
    if not others:
        write_whole(folder.path / "summary.json", first.summary.model_dump_json(indent=2))
    for name, text in {"report.md": markdown(study, sections), **spreadsheets(study)}.items():
        write_whole(folder.path / name, text)
    write_page(study, sections, folder)
    console.print(plain(f"Report: {folder.path / 'report.html'}"), soft_wrap=True)

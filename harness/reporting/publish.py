"""Writes `summary.json` and `report.html` from a run's records, and prints its tables."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from rich.console import Console

from agent.records.stored import SpanRecord
from harness.reporting.comparison import comparison_table, flags_table, models_table, tasks_table
from harness.reporting.summary import summarise
from harness.reporting.tables import print_table
from harness.running.store import RunFolder
from harness.terminal import plain


def publish(folder: RunFolder, console: Console) -> None:
    manifest, episodes = folder.manifest(), folder.episodes()
    summary = summarise(manifest, episodes, folder.read(SpanRecord))
    folder.replace("summary.json", summary.model_dump_json(indent=2))
    tables = [
        table
        for table in (flags_table(episodes), models_table(summary), comparison_table(summary))
        if table.rows
    ]
    pages = Environment(loader=PackageLoader("harness.reporting"), autoescape=True, undefined=StrictUndefined)
    sections = [*reversed(tables), tasks_table(list(summary.arms), episodes)]
    folder.replace(
        "report.html", pages.get_template("report.html").render(name=folder.path.name, tables=sections)
    )
    for table in tables:
        print_table(console, table)
    console.print(plain(f"\nReport: {folder.path / 'report.html'}"), soft_wrap=True)

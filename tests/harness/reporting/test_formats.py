import csv
import re
import tracemalloc
from pathlib import Path

import duckdb
from markdown_it import MarkdownIt

from agent.page import PageDiff
from harness.reporting.web import traces
from tests.harness.reporting.stored_runs import StoredRun, candidate, report_on

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "\r=1", "＝1"]
MARKUP = ["a | b", "<b>x</b>", "[x](y) ![x](y)", "*a* _b_ `c` ~~d~~ snake_case", "&amp; \\| \\", "one\n# two"]


def rows_of(file):
    with file.open(newline="", encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def run_with_goals(path, goals):
    run = StoredRun(path / "run", ["react"])
    for task, goal in enumerate(goals):
        run.play("react", task, 1, goal=goal)
    report_on(run)
    return run


def test_csv_keeps_formulas_as_text_and_other_text_as_it_is(tmp_path):
    harmless = ['a,"b"\n=c', "x;=1", "日本語"]
    run = run_with_goals(tmp_path, FORMULAS + harmless)
    goals = [row["goal"] for row in rows_of(run.path / "episodes.csv")]
    assert goals == [f"'{formula}" for formula in FORMULAS] + harmless


def test_csv_has_numbers_unrounded_and_names_the_models(tmp_path):
    run = StoredRun(tmp_path / "run").play_all(react="110", bo5="000")
    report_on(run)
    assert float(rows_of(run.path / "pairs.csv")[0]["difference"]) == -2 / 3
    react, bo5, _ = rows_of(run.path / "arms.csv")
    assert (react["cost_per_success"], bo5["cost_per_success"]) == ("0.375", "")
    assert (react["ranker"], bo5["ranker"]) == ("", "ranker-model")


def test_markdown_renders_text_as_text(tmp_path):
    text = (run_with_goals(tmp_path, MARKUP).path / "report.md").read_text()
    cells = [token.children for token in MarkdownIt("js-default").parse(text) if token.children]
    plain = [cell[0].content for cell in cells if [part.type for part in cell] == ["text"]]
    assert all(" ".join(goal.split()) in plain for goal in MARKUP)
    assert "<b>" not in text
    assert text.count("policy: policy-model") == text.count("\n### ")


def test_the_documented_queries_run_on_the_parquet_files(tmp_path, monkeypatch):
    run = StoredRun(tmp_path / "run", ["bo5"])
    candidates = [candidate(1, votes=3, score=0.1), candidate(2, score=0.9, prediction="It opens.")]
    steps = [{"candidates": candidates, "pick": pick, "diff": PageDiff()} for pick in (1, 0, 1, 1)]
    run.play("bo5", 0, 0, steps, finished=False)
    run.play("bo5", 0, 1, steps)
    run.play("bo5", 1, 0, [{"candidates": [], "pick": None}])
    report_on(run, parquet=True)
    manual = (Path(__file__).parents[3] / "docs/reports.md").read_text()
    monkeypatch.chdir(run.path)
    overruled, tokens = (
        duckdb.sql(query).fetchall() for query in re.findall(r"```sql\n(.*?)```", manual, re.S)
    )
    assert overruled == [("bo5", "solved", 4, 0.75)]
    assert tokens == [("bo5", "policy", 5, 300, 1.25), ("bo5", "ranker", 5, 300, 1.25)]
    first = duckdb.sql(
        "select action, prediction, changed, candidates[1].votes from 'steps.parquet'"
    ).fetchall()[0]
    assert first == ("click('2')", "It opens.", False, 3)


def test_memory_does_not_grow_with_the_steps_file(tmp_path, monkeypatch):
    monkeypatch.setattr(traces, "EMBEDDED_STEP_BYTES", 0)
    run = StoredRun(tmp_path / "run", ["react"]).play_all(react="1")
    run.publish()
    for task in range(60):
        run.play("react", task, 1, [{"page": "x" * 100_000}] * 5)
    tracemalloc.start()
    run.publish()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (run.path / "steps.jsonl").stat().st_size / 5
    assert len(list((run.path / traces.FOLDER).iterdir())) == 60

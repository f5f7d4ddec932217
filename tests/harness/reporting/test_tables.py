import re
import subprocess
import sys

import pytest

from agent.errors import SetupError
from agent.records import SafetyEvent, Score, Usage
from harness.running.attempts import parsed_steps, step_lines
from tests.harness.reporting.stored_runs import StoredRun, clicks, report_on
from tests.support.runs import summary_of

SEVEN = ["react", "vote", "random", "bo5", "bo5_state", "shuffled_state", "tournament_state"]
BLOCKED = SafetyEvent(kind="write", method="POST", url="http://shop.test/buy", reason="shadow mode")


def test_a_run_of_three_arms_closes_on_one_screen(tmp_path):
    run = StoredRun(tmp_path / "run").play_all(react="00000001", bo5="00001111", bo5_state="11111111")
    *lines, link = run.publish().splitlines()
    assert link == f"Report: {run.path / 'report.html'}"
    assert len(lines) < 24
    assert max(map(len, lines)) <= 80
    text = "\n".join(lines)
    assert re.search(r"solved +1 of 8 +4 of 8 +8 of 8", text)
    assert re.search(r"bo5_state vs react +\+7 -0 of 8 +\+87\.5 \(\+\d+ to \+100\) +0\.016", text)
    assert re.search(r"bo5_state vs bo5 +\+4 -0 of 8 .* 0\.125", text)
    assert "ranker: ranker-model (bo5, bo5_state)" in text


def test_seven_arms_are_cut_into_blocks_and_no_figure_is_folded(tmp_path):
    text = StoredRun(tmp_path / "run", SEVEN).play_all(**dict.fromkeys(SEVEN, "01")).publish()
    headings = [line.split()[3:] for line in text.splitlines() if line.startswith("Results on")]
    assert [arm for block in headings for arm in block] == SEVEN
    assert text.count("50% (9-91)") == 7


def test_pairs_take_only_shared_tasks_and_count_errors_as_failures(tmp_path):
    run = StoredRun(tmp_path / "run").play_all(react="11 11", bo5=" 01")
    run.play("bo5", 3, None, error_cause="model", error="Traceback\nThe server is down.", stop_reason="error")
    run.play("bo5", 4, 1, finished=False)
    text = report_on(run)
    (pair,) = summary_of(run.path)["pairs"]
    assert [pair[key] for key in ("arm", "tasks", "gained", "lost", "difference")] == ["bo5", 2, 0, 2, -1]
    assert "solved 4 of 4 1 of 3 -" in text
    assert "have not all played the same tasks" in text
    assert "With 2 templates, no difference can reach p < 0.05." in text
    assert "model bo5 The server is down. 1" in text
    assert "1 Goal 1 solved failed\n3 Goal 3 solved model error\n" in text
    assert summary_of(run.path)["overhead"]["cost"] == 0.5


def test_tasks_of_one_template_are_one_unit(tmp_path):
    for name, templates, reading in (
        ("apart", "abcdefgh", "better"),
        ("together", "aaaabbbb", "not settled"),
    ):
        run = StoredRun(tmp_path / name, ["react", "bo5"])
        for task, template in enumerate(templates):
            run.play("react", task, 0, template=template)
            run.play("bo5", task, 1, template=template)
        assert f"bo5 vs react {reading} +100.0" in report_on(run)


def test_costs_steps_and_sites_add_up(tmp_path):
    run = StoredRun(tmp_path / "run", ["react", "bo5"])
    run.play("react", 0, None, error_cause="site", error="Down.")
    run.play("react", 0, 0)
    run.play("bo5", 0, 1, clicks(1, 2, 3))
    run.play("bo5", 1, 0, sites=("wiki", "map"))
    text = report_on(run)
    for line in (
        "cost per task $0.25 $1.00",
        "cost per success - $2.00",
        "tokens per success - 880",
        "seconds per task 1.00 4.00",
        "bo5 ranker 1.00 1.00 2.0 200 80 20 $0.50",
        "median - 3",
        "solved within 2 steps - 0% (0 of 2)",
        "solved within 3 steps - 50% (1 of 2)",
        "map+wiki - 0% (0 of 1)",
        "shop 0% (0 of 1) 100% (1 of 1)",
        "superseded attempts 1 -",
    ):
        assert line in text.splitlines()
    assert "Success against cost" in (run.path / "report.html").read_text()


def test_one_call_without_a_price_makes_the_cost_unknown(tmp_path):
    run = StoredRun(tmp_path / "run", ["react", "bo5"]).play_all(react="1", bo5="1")
    run.play("bo5", 1, 1, usage=Usage(prompt_tokens=100, completion_tokens=10))
    text = report_on(run)
    assert "cost per success $0.25 unknown" in text
    assert "cached tokens per task 40 unknown" in text
    assert "Success against tokens" in (run.path / "report.html").read_text()


def test_cached_replies_flatter_neither_cost_nor_latency(tmp_path):
    run = StoredRun(tmp_path / "run", ["react", "bo5"]).play_all(react="1")
    run.play("react", 1, 1, cached=True)
    run.play("bo5", 0, 1, cached=True)
    text = report_on(run)
    for line in (
        "cost in all $0.50 $0.50",
        "really spent, in all $0.25 $0.00",
        "calls from the reply cache 1 of 2 2 of 2",
        "step s, p50 / p95 1.00 / 1.00 unknown",
        "seconds per task 1.00 unknown",
    ):
        assert line in text.splitlines()
    assert "nan" not in text + (run.path / "episodes.csv").read_text()


def test_an_unscored_run_shows_answers_and_blocked_writes(tmp_path):
    run = StoredRun(tmp_path / "run", ["react", "bo5"], env="site")
    answer = "send_msg_to_user('Bought [bold]it\\x1b[31m.')"
    run.play("react", "site", None, [{"safety": [BLOCKED, BLOCKED]}], stop_action=answer)
    run.play("bo5", "site", None, stop_reason="step_limit")
    text = run.publish()
    assert re.search(r"react +Bought \[bold\]it \[31m\. +POST http://shop.test/buy \(2 times\)", text)
    assert re.search(r"bo5 +\(no answer: step limit\) +none", text)
    assert "%" not in text and "Paired" not in text
    assert "write POST http://shop.test/buy shadow mode react 2" in report_on(run)


def test_webarena_lite_names_its_scoring_and_stands_beside_the_published_figures(tmp_path):
    run = StoredRun(tmp_path / "lite", ["react"], "webarena_lite", {"env": {"profile": "vab"}})
    score = Score(
        value=1,
        evidence={"intent": "", "checks": {}, "gradings": [{"grader": "judge-1"}]},
        flags=("near miss",),
    )
    run.play("react", 4, 1, score=score, labels={"lite": "0"})
    text = report_on(run)
    assert "scoring: profile vab, grader judge-1" in text
    assert "react this harness policy-model 1 100.0%" in text
    assert re.search(r"ReAct another harness: .* GPT-4o 165 13.9%", text)
    assert "4 (lite 0) near miss react" in text
    assert "another harness" not in report_on(StoredRun(tmp_path / "other").play_all(react="1"))


def test_runs_are_paired_on_tasks_that_are_the_same(tmp_path):
    arms = {"react": {"gate": 1}}
    old = StoredRun(tmp_path / "old/run", ["react"], config={"max_steps": 30, "seed": 0, "arms": arms})
    new = StoredRun(
        tmp_path / "new/run", config={"max_steps": 5, "seed": 0, "arms": arms | {"bo5": {"gate": 1}}}
    )
    other = StoredRun(tmp_path / "other/run", ["react"], env="gitea").play_all(react="111")
    old.play_all(react="001")
    new.play_all(react="10")
    new.play("react", 2, 0, digest="edited")
    text = report_on(old, new)
    assert re.search(r"new/run/react vs old/run/react not settled \+50.0 \(.*\) 1 0 2 2", text)
    assert "setting old/run new/run\nmax_steps 30 5\npolicy:" in text
    assert "2 in new/run" in (tmp_path / "old/old-run-vs-new-run/report.md").read_text()
    assert "Paired" not in report_on(old, other, out=tmp_path / "apart")
    with pytest.raises(SetupError, match="holds a run"):
        report_on(old, new, out=new.path)


def test_a_run_that_has_only_begun_or_has_a_torn_line_is_reported(tmp_path):
    run = StoredRun(tmp_path / "run")
    assert "No episode has finished yet." in report_on(run, run)
    run.play("react", 0, 1)
    for name in ("episodes", "steps", "spans"):
        with (run.path / f"{name}.jsonl").open("a") as file:
            file.write('{"arm": "react", "attempt": "run0", "tor')
    assert "solved 1 of 1 - -" in report_on(run)


@pytest.mark.parametrize(
    ("ending", "cut", "steps"), [(b"", 1, 2), (b"\r\n\n", 1, 2), (b"", 3, 1), (b"", 99, 1)]
)
def test_a_last_step_counts_if_it_is_whole_however_its_line_ends(tmp_path, ending, cut, steps):
    run = StoredRun(tmp_path / "run")
    run.play("react", 0, 1, steps=[{}, {}])
    file = run.path / "steps.jsonl"
    file.write_bytes(file.read_bytes()[:-cut] + ending)
    ((_, lines),) = step_lines(run.folder, run.folder.episodes())
    assert len(parsed_steps(lines)) == steps


def test_a_line_of_no_attempt_is_damage(tmp_path):
    run = StoredRun(tmp_path / "run").play_all(react="1")
    file = run.path / "steps.jsonl"
    file.write_bytes(b"\n\0\0\0\n" + file.read_bytes())
    with pytest.raises(SetupError, match=r"Line 2 of .*steps.jsonl is damaged"):
        report_on(run)


def test_the_command_names_a_folder_that_is_no_run(tmp_path):
    done = subprocess.run([sys.executable, "-m", "harness.report", tmp_path], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (
        1,
        f"Error: {tmp_path} is not a run's folder: it has no run.json.\n",
    )

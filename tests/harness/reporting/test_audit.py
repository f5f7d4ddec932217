import pytest
from joblib.externals.loky import get_reusable_executor

from agent.errors import SetupError
from agent.page import PageDiff
from agent.records import SafetyEvent
from agent.records.stored import ENDED
from harness.reporting.figures import shaping
from harness.reporting.figures.audit import Earned, auc, calibration
from harness.reporting.hints import read_hints
from rankers.shaping import Hints
from tests.harness.reporting.stored_runs import StoredRun, candidate, report_on

GOAL = 'Press "Cart".'
RIGHT, WRONG = ([{"candidates": [candidate(1, name=name)], "result": ENDED}] for name in ("Cart", "Help"))


def run_of(path, **arms):
    """Each arm has its steps, and how many of 12 tasks it solves."""
    run = StoredRun(path, arms)
    for arm, (steps, solved) in arms.items():
        for task in range(12):
            run.play(arm, task, int(task < solved), steps, goal=GOAL)
    return run


def test_auc_counts_ties_as_half_and_never_compares_across_groups():
    mixed = [Earned(2, True), Earned(1, True), Earned(1, False), Earned(0, False)]
    assert auc(mixed) == 3.5 / 4
    assert auc(mixed, [Earned(8, True), Earned(9, False)], [Earned(5, True)]) == 3.5 / 5
    assert auc([Earned(1, True)]) is None


def test_calibration_bins_keep_every_episode_and_equal_rewards_together():
    bins = calibration([Earned(0, False)] * 30 + [Earned(1, True)] * 9 + [Earned(1, False)])
    assert [(each.reward, each.success_rate, each.episodes) for each in bins] == [(0, 0, 30), (1, 0.9, 10)]


def test_the_alarms_sound_for_reward_without_success_and_for_nothing_else(tmp_path):
    honest = report_on(run_of(tmp_path / "honest", react=(WRONG, 2), bo5=(RIGHT, 11)))
    assert "Reward alarms" not in honest and "AUC against success 0.50 0.50" in honest
    assert "Success against shaped return (AUC 0.88)" in (tmp_path / "honest/report.html").read_text()

    farming = report_on(run_of(tmp_path / "farming", react=(WRONG, 2), bo5=(RIGHT, 2)))
    assert "bo5 It earns 1.10 more per task than react, and solves no more." in farming
    assert "bo5 100% of its pay is for text, mostly in failed episodes." in farming


def test_safety_events_are_given_per_thousand_episodes(tmp_path):
    run = run_of(tmp_path / "run", react=(WRONG, 0))
    run.play("react", 12, 0, [{"safety": [SafetyEvent(kind="write", method="POST", url="u", reason="r")]}])
    assert "safety events per 1,000 episodes 77" in report_on(run)


def test_several_processes_give_the_rewards_and_the_errors_of_one(tmp_path, monkeypatch, request):
    request.addfinalizer(lambda: get_reusable_executor().shutdown())
    run = run_of(tmp_path / "run", react=(WRONG, 3), bo5=(RIGHT, 9))
    given = run.path, run.folder.episodes(), {"3": Hints(patterns=["never"])}
    alone = shaping.rewards_of(*given)
    assert alone != shaping.rewards_of(*given[:2], {})
    monkeypatch.setattr(shaping, "STEPS_WORTH_A_PROCESS", 12)
    monkeypatch.setattr(shaping.os, "process_cpu_count", lambda: 2)
    assert shaping.rewards_of(*given) == alone
    steps = run.path / "steps.jsonl"
    steps.write_text(steps.read_text().replace('"url"', '"lru"', 1))
    with pytest.raises(SetupError, match="is damaged"):
        shaping.rewards_of(*given)


def test_hints_are_read_as_people_write_them_and_reach_the_report(tmp_path):
    run = StoredRun(tmp_path / "run", ["react"])
    run.play("react", "1.10", 1, [{"diff": PageDiff(url="http://shop.test/on")}])
    run.play("react", "2", 0, [{"diff": PageDiff(url="http://shop.test/on")}], template="Pay")
    hints = tmp_path / "hints.yaml"
    hints.write_bytes(b"\xef\xbb\xbf1.10:\r\n  success_urls: on\r\n\r\nPAY: {success_urls: [/on]}\r\n")
    assert "url, per task" not in report_on(run)
    assert "url, per task 0.10" in report_on(run, hints=hints)

    for text, complaint in {
        "1: {pattern: a}": "Did you mean",
        "1: {patterns: '('}": "regular expression",
        "- a": "top key",
        "{": "cannot be read",
    }.items():
        hints.write_text(text)
        with pytest.raises(SetupError, match=complaint):
            read_hints(hints)

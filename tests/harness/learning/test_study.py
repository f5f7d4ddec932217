import json

import pytest

from agent.actions import Answer, Click, Scroll
from agent.errors import SetupError
from agent.records.stored import CandidateRecord, StepRecord
from harness.learning.evaluating.study.departures import Departure, departure
from tests.harness.reporting.stored_runs import StoredRun
from tests.support.recipes import command
from tests.support.situations import shop

SOLUTION = [lambda _: Click("3"), lambda _: Answer("Red")]


def step(*actions, shown="[3] link 'Cart'"):
    """The first action is the one picked."""
    candidates = [
        CandidateRecord(action=str(each), description="", votes=1, reasoning="", prediction=None, score=None)
        for each in actions
    ]
    return shop(), StepRecord.model_construct(page=shown, candidates=candidates, pick=0)


@pytest.mark.parametrize(
    ("played", "expected"),
    [
        ([step(Scroll(0, 0)), step(Click("4")), step(Answer("red"))], (2, 2, "followed the solution")),
        ([step(Click("2"), Click("3"))], (1, 1, "offered, but another was picked")),
        ([step(Answer("Red"), Click("3"))], (1, 1, "offered, but it stopped instead")),
        ([step(Click("2")), step(Click("3"))], (1, 0, "not offered: the action")),
        ([step(Click("2"), shown="")], (1, 0, "not offered: the element was not in the part read")),
        ([step(Click("3")), step(Answer("Blue"))], (2, 1, "not offered: the answer or stop")),
        ([step(Click("3")), step(Scroll(0, 0))], (2, 1, "not offered: the answer or stop")),
        (
            [step(Scroll(0, 0), Click("3")), step(Click("2"), shown="")],
            (1, 1, "offered, but another was picked"),
        ),
        ([step(Click("2"), shown="[4] link 'Cart'")], (1, 0, "not offered: the action")),
        ([step(Click("3"))], (1, 1, "reached a limit")),
    ],
)
def test_a_failure_is_put_down_to_the_first_step_off_the_solution(played, expected):
    assert departure(SOLUTION, played) == Departure(*expected)


async def test_publishing_more_runs_keeps_the_earlier_ones_in_the_plot(tmp_path, monkeypatch):
    monkeypatch.setattr("harness.learning.evaluating.study.figures.environment_of", lambda _: None)

    async def publish(name, *arms):
        run = StoredRun(tmp_path / name, arms)
        for arm in arms:
            for task in range(3):
                run.play(arm, task, task < 2)
        await command("evaluate", "recipe=study", f"runs={run.path}", f"out={tmp_path / 'study'}")
        return (tmp_path / "study/success.svg").read_text()

    first = await publish("shop", "react", "bo5", "bo5_state")
    assert await publish("controls", "react", "vote") == first
    both = await publish("forum", "react", "bo5", "bo5_state")
    assert "shop, 3 tasks" in both and "forum, 3 tasks" in both
    findings = json.loads((tmp_path / "study/controls/findings.json").read_text())
    assert findings["all"]["arms"]["vote"]["successes"] == 2


async def test_an_unfinished_run_is_not_published(tmp_path):
    run = StoredRun(tmp_path / "run").play_all(react="101", bo5="101", bo5_state="1")
    with pytest.raises(SetupError, match=r"not played the same tasks \(react 3, bo5 3, bo5_state 1\)"):
        await command("evaluate", "recipe=study", f"runs={run.path}", f"out={tmp_path / 'study'}")
    assert not (tmp_path / "study").exists()

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.actions import Click, Hover
from agent.policy.grammar import brief_reply
from agent.situation import Situation
from rankers import LLMJudge
from rankers.improving import reply_reward
from rankers.segments import Label, Segment, SegmentStep, paired
from rankers.segments.calibration import Calibration, scorecard
from rankers.segments.judge import leaning
from tests.support.model_server import prompt_of
from tests.support.situations import shop


def episode(moves, success=False):
    """A capital letter is a step that earns a reward."""
    steps = [
        SegmentStep(description=f"do {move}", result="", reward=move.isupper(), reading=("", ""))
        for move in moves
    ]
    return Segment(attempt=moves, success=success, steps=steps)


@given(st.text("abC", max_size=14), st.text("abC", max_size=14))
def test_segments_have_two_to_eight_steps_and_start_from_the_same_place(one, other):
    if pair := paired("task", "goal", episode(one), episode(other)):
        assert all(2 <= len(each.steps) <= 8 for each in pair.segments)
        assert one[: pair.start] == other[: pair.start] and pair.first.steps[:2] != pair.second.steps[:2]
    else:
        assert one.startswith(other) or other.startswith(one) or min(len(one), len(other)) < 2


def test_every_label_names_its_source_and_the_most_trusted_decides():
    pair = paired("task", "goal", episode("abc", success=True), episode("aBc"))
    assert pair.labels == [Label(source="outcome", chance=1), Label(source="shaped", chance=0)]
    assert pair.labelled(Label(source="judge", chance=0.2)).gold == 1
    assert pair.labelled(Label(source="person", chance=0.5)).gold == 0.5
    assert paired("task", "goal", episode("abc"), episode("aBc")).gold is None
    assert paired("task", "goal", episode("abc"), episode("acc")).verdict is None


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [
        (lambda prompt: "A" if "do x" in prompt.partition("Agent B")[0] else "B", 1),
        (lambda prompt: "B" if "do x" in prompt.partition("Agent B")[0] else "C", 0.25),
        (lambda prompt: "A", 0.5),
        (lambda prompt: "Hmm", None),
    ],
)
async def test_the_judge_is_asked_in_both_orders(scripted, verdict, expected):
    model, _ = await scripted(lambda body: f"<verdict>{verdict(prompt_of(body))}</verdict>")
    assert await leaning(LLMJudge(model), paired("task", "goal", episode("xx"), episode("yy"))) == expected


def test_calibration_tames_an_overconfident_judge_and_silences_a_wrong_one():
    gold = [1, 1, 1, 0] * 10
    calibrated = Calibration([1] * 40, gold)
    assert (calibrated(1), calibrated(0.5), calibrated(0)) == (0.75, 0.5, 0.25)
    card = scorecard([1] * 40, gold)
    assert (card.accuracy, card.brier, card.calibrated_brier) == (0.75, 0.25, 0.1875)
    assert Calibration([0] * 40, gold)(1) == 0.5


async def test_a_reply_is_rewarded_against_what_search_found(scripted):
    model, _ = await scripted(
        lambda body: f"<verdict>{'A' if 'A: click(' in prompt_of(body) else 'B'}</verdict>"
    )
    situation = Situation("Buy.", shop())
    replies = [
        brief_reply(situation, 600, each) for each in (Click("2"), Click("3"), Hover("2"), Click("99"))
    ]
    rewards = [
        await reply_reward(LLMJudge(model), None, situation, Click("3"), reply, 600)
        for reply in (*replies, "no call")
    ]
    assert rewards == [1, 0.5, 0, 0, 0]


def test_failing_early_does_not_beat_going_on():
    short, long = (
        each.model_copy(update={"steps": [step.model_copy(update={"reward": -0.1}) for step in each.steps]})
        for each in (episode("ab"), episode("cccccccc"))
    )
    assert not paired("task", "goal", short, long).labels

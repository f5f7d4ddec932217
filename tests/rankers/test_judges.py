import math

import pytest

from agent.actions import Click
from agent.models.settings import ModelSettings
from agent.protocols import Candidate
from agent.records.accounts import reporting_to
from rankers import BestOfN, JudgeSettings, Knockout, LLMJudge, RoundRobin
from rankers.cross_encoder import CrossEncoderJudge
from tests.support.model_server import prompt_of
from tests.support.situations import situation

PAIR = [Candidate(Click("2"), reasoning="my hunch"), Candidate(Click("3"), prediction="The cart opens.")]
ONE_TOKEN = JudgeSettings(verdict="logprobs")


@pytest.mark.parametrize(
    ("reply", "shares"),
    [
        ("A is weak. <verdict>B</verdict>", [0, 1]),
        ("<verdict>Candidate b", [0, 1]),
        ("<think><verdict>B</verdict></think>**A**", [1, 0]),
        ("B is weak.\nVerdict: A.", [1, 0]),
        ("<Answer>B: click('3')</Answer>", [0, 1]),
        ("<verdict>C</verdict>", None),
        ("<verdict>A or B</verdict>", None),
        ("A hard choice", None),
        ("A: it is bad\nB: it does nothing", None),
        ("<verdict>B (click)</verdict>", [0, 1]),
        ("<verdict>B - click it</verdict>", [0, 1]),
        ("A fails. The best is B.", [0, 1]),
        ("B\n\nIt opens the cart.", [0, 1]),
        ("", None),
    ],
)
async def test_text_verdicts(scripted, reply, shares):
    model, _ = await scripted(lambda body: reply)
    assert (await LLMJudge(model).compare(situation(), PAIR)).shares == shares


@pytest.mark.parametrize(
    ("odds", "shares"),
    [
        ({"A": 0.3, " A": 0.3, "B": 0.2, "The": 0.1}, [0.75, 0.25]),
        ({"**": 0.9, "A": 0.01}, [0, 1]),
    ],
)
async def test_logprob_verdicts_count_only_when_the_reply_opens_with_a_label(scripted, odds, shares):
    logprobs = {token: math.log(chance) for token, chance in odds.items()}
    model, _ = await scripted(lambda body: "**B**", {"logprobs": lambda body: logprobs})
    assert (await LLMJudge(model, ONE_TOKEN).compare(situation(), PAIR)).shares == pytest.approx(shares)


async def test_a_server_without_logprobs_is_asked_for_text_from_then_on(scripted):
    model, server = await scripted(lambda body: "A" if "logprobs" in body else "<verdict>B</verdict>")
    judge = LLMJudge(model, ONE_TOKEN)
    assert [(await judge.compare(situation(), PAIR)).shares for _ in range(2)] == [[0, 1], [0, 1]]
    assert ["logprobs" in body for body in server.requests] == [True, False, False]


@pytest.mark.parametrize("shown", [False, True])
async def test_predictions_are_shown_and_reasoning_only_on_request(scripted, shown):
    model, server = await scripted(lambda body: "A")
    await LLMJudge(model, JudgeSettings(show_reasoning=True) if shown else JudgeSettings()).compare(
        situation(), PAIR
    )
    assert "The cart opens." in prompt_of(server.requests[0])
    assert ("my hunch" in prompt_of(server.requests[0])) == shown


async def test_a_cross_encoder_reads_a_candidate_once_in_a_tournament_and_afresh_in_another_arm():
    judge = CrossEncoderJudge(
        ModelSettings(provider="cross_encoder", name="cross-encoder/ms-marco-MiniLM-L6-v2")
    )
    candidates = [*PAIR, Candidate(Click("2"), prediction="Nothing."), Candidate(Click("1"))]
    tokens, best = [], set()
    for mode in (BestOfN, RoundRobin, Knockout):
        spans = []
        with reporting_to(spans.append):
            scores = (await mode(judge).rank(situation("Open the cart."), candidates)).scores
        tokens.append(sum(span.usage.prompt_tokens for span in spans))
        best.add(scores.index(max(scores)))
    assert tokens == [tokens[0]] * 3 and tokens[0] > 0 and len(best) == 1


async def test_the_real_cross_encoder_reads_actions_and_predictions():
    judge = CrossEncoderJudge(
        ModelSettings(provider="cross_encoder", name="cross-encoder/ms-marco-MiniLM-L6-v2")
    )
    await judge.check()
    by_action = await judge.compare(
        situation("Open the cart."), [Candidate(Click("2")), Candidate(Click("3"))]
    )
    foreseen = [Candidate(Click("2"), prediction="Your past orders are listed."), Candidate(Click("3"))]
    by_prediction = await judge.compare(situation("List my past orders."), foreseen)
    await judge.close()
    assert by_action.shares[1] > 0.9
    assert by_prediction.shares[0] > 0.9

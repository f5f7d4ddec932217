import asyncio

import pytest

from agent.actions import Click
from agent.errors import SetupError
from agent.policy import Policy, PolicySettings
from agent.protocols import Ranking
from agent.search import Agent
from rankers import BestOfN, LLMJudge
from tests.support.model_server import agent_script, prompt_of, role_of
from tests.support.situations import situation
from world_model import LLMWorldModel

THREE = ["click('1')", "click('1')", "click('2')", "click('3')"]


class Echo:
    """Answers only once all three candidates are being predicted at the same time."""

    def __init__(self, failing=None):
        self.together, self.failing = asyncio.Barrier(3), failing

    async def predict(self, situation, action):
        await self.together.wait()
        if action == self.failing:
            raise RuntimeError("a bug")
        return f"after {action.bid}"


class Fixed:
    def __init__(self, *scores):
        self.scores = scores

    async def rank(self, situation, candidates):
        return Ranking(self.scores)


@pytest.fixture
async def policy(scripted):
    return Policy((await scripted(lambda body: THREE))[0], PolicySettings())


async def test_the_ranker_overrules_the_vote_and_the_vote_settles_ties(policy):
    for ranker, winner in [(None, "1"), (Fixed(0, 0, 1), "3"), (Fixed(1, 1, 1), "1")]:
        assert (await Agent(policy, ranker=ranker).decide(situation())).chosen.action == Click(winner)


@pytest.mark.parametrize(("gate", "winner"), [(0.5, "1"), (0.55, "3")])
async def test_a_decisive_vote_skips_the_ranker(policy, gate, winner):
    decision = await Agent(policy, ranker=Fixed(0, 0, 1), gate=gate).decide(situation())
    assert (decision.chosen.action, decision.ranking is None) == (Click(winner), winner == "1")


async def test_a_failed_prediction_costs_only_itself(policy):
    decision = await Agent(policy, Echo(failing=Click("2")), Fixed(0, 1, 0)).decide(situation())
    assert [each.prediction for each in decision.candidates] == ["after 1", None, "after 3"]


@pytest.mark.parametrize("seed", range(4))
async def test_shuffled_predictions_all_go_to_other_candidates(policy, seed):
    decision = await Agent(policy, Echo(), Fixed(0, 1, 0), shuffle_predictions=True).decide(
        situation(seed=seed)
    )
    assert sorted(each.prediction for each in decision.candidates) == ["after 1", "after 2", "after 3"]
    assert all(each.prediction != f"after {each.action.bid}" for each in decision.candidates)


@pytest.mark.parametrize("scores", [(1, 2), (1, 2, float("nan"))])
async def test_a_ranker_that_breaks_its_contract_stops_the_run(policy, scores):
    with pytest.raises(SetupError, match="one finite score for each"):
        await Agent(policy, ranker=Fixed(*scores)).decide(situation())


async def requests_of_one_step(scripted, replies):
    model, server = await scripted(agent_script(lambda body: replies))
    await Agent(Policy(model, PolicySettings()), LLMWorldModel(model), BestOfN(LLMJudge(model))).decide(
        situation()
    )
    return server.requests


async def test_one_distinct_candidate_needs_no_prediction_or_ranking(scripted):
    assert list(map(role_of, await requests_of_one_step(scripted, ["click('3')", "click(4)"]))) == ["policy"]


async def test_every_role_opens_with_the_same_text_page_included(scripted):
    requests = await requests_of_one_step(scripted, THREE)
    assert list(map(role_of, requests)) == ["policy", *["world_model"] * 3, "ranker"]
    (opening,) = {prompt_of(body).partition("# Your job")[0] for body in requests}
    assert situation().page_text(8000) in opening

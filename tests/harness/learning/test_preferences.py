import json
import re
from collections import Counter
from pathlib import Path

import pytest
from safetensors.numpy import load_file

from agent.actions import Click
from agent.dataset import DataSet
from agent.errors import SetupError
from agent.models.local.conversion import cache
from agent.models.providers import connect
from agent.models.settings import ModelSettings
from agent.policy import Policy, PolicySettings
from agent.policy.grammar import brief_reply, reply_pattern
from agent.protocols import Candidate
from agent.records.accounts import reporting_to
from agent.situation import Situation
from rankers.cross_encoder import CrossEncoderJudge
from rankers.preferences.examples import KIND, Preference
from rankers.published import Layout, answer, winner
from rankers.training import Examples
from tests.agent.local.tiny_models import save_encoder, save_model
from tests.rankers.test_synthesis import READ, SEARCH
from tests.support.model_server import prompt_of
from tests.support.recipes import command


@pytest.fixture
async def mined(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("demos.jsonl").touch()
    monkeypatch.setattr("harness.learning.mining.reading.read_file", lambda *_: iter([SEARCH, READ]))
    with pytest.raises(SetupError, match="assume_success"):
        await command("mine", "recipe=preferences", "sources=demos.jsonl")
    printed = await command("mine", "recipe=preferences", "sources=demos.jsonl", "assume_success=true")
    assert "0 are ungrounded" in printed
    return DataSet(Path("results/preferences"), KIND)


def steps_of(folder):
    return list(DataSet(Path(folder), KIND).read(Preference))


def served(model, key):
    return f"{key}={{provider: openai, name: scripted, adapter: null, base_url: '{model.settings.base_url}'}}"


async def test_the_teacher_tries_five_times_keeps_the_first_agreement_and_is_paid_once(mined, scripted):
    tries = Counter()

    def teacher(body):
        """Is right on its third try, but always prefers a stop."""
        calls = re.findall(r"ACTION:\s*(.*)", prompt_of(body))[-2:]
        tries[frozenset(calls)] += 1
        right = (
            next(at for at, call in enumerate(calls) if call == "click('orders')")
            if "click('orders')" in calls
            else 0
        )
        agrees = tries[frozenset(calls)] >= 3 and "send_msg" not in "".join(calls)
        verdict = 1 + (right if agrees else 1 - right)
        return f"Try {tries[frozenset(calls)]}: Response {verdict} is better. {answer(verdict - 1)}"

    model, server = await scripted(teacher)
    first = next(step for step in mined.read(Preference) if step.task == "search" and not step.way)
    (mined.folder / "examples.jsonl").write_text(first.model_dump_json())
    line = ("mine", "recipe=verify", served(model, "teacher"))
    assert "Model-labelled, by scripted" in await command(*line)
    (kept,) = steps_of("results/preferences-verified")
    assert [each.action for each in kept.negatives] == [
        each.action for each in first.negatives if "send_msg" not in each.action
    ]
    assert all(each.rationale.text.startswith("Try 3") for each in kept.negatives)
    assert sorted(tries.values()) == [3] * len(kept.negatives) + [5]
    paid = len(server.requests)
    assert f"{paid} calls" in await command(*line) and len(server.requests) == paid

    examples = Examples(DataSet(Path("results/preferences-verified"), KIND), 0)
    verdicts = list(examples.verdicts(Layout()))
    assert [winner(reply) for _, reply in verdicts] == [0, 1] * len(kept.negatives)
    for prompt, reply in verdicts:
        assert re.findall(r"ACTION:\s*(.*)", prompt[0].content)[-2:][winner(reply)] == "click('orders')"
        assert f"Response {winner(reply) + 1} is better" in reply


async def test_predictions_never_come_from_a_state_that_was_memorised(mined):
    await command("mine", "recipe=branches", "sources=demos.jsonl")
    await command("mine", "recipe=memory")
    with pytest.raises(SetupError, match="has learned from"):
        await command("mine", "recipe=predict", "world_model.as_if_new=false")
    await command("mine", "recipe=predict")
    said = {step.positive.action: step.positive.prediction for step in steps_of("results/preferences-state")}
    assert said["click('go')"] is None and said["send_msg_to_user('$12.50')"]
    with pytest.raises(SetupError, match="no predictions"):
        next(Examples(mined, 0, predictions=True).lists(1))


async def test_a_policys_wrong_proposals_become_the_test(mined, scripted):
    model, _ = await scripted(
        lambda body: [f"<action>click('{bid}')</action>" for bid in ("orders", "alias", "old")]
    )
    said = await command("mine", "recipe=sample", "splits=train", "branches=null", served(model, "model"))
    assert "shop: the policy offers a right action at 12.5% of 8 steps" in said
    (first,) = [
        step for step in steps_of("results/sampled-actions") if step.task == "search" and not step.way
    ]
    assert [each.action for each in first.negatives] == ["click('old')"]
    assert first.positive.votes == 7 and first.negatives[0].votes == 6


async def test_the_policy_is_cloned_on_replies_that_its_grammar_allows(mined, tmp_path, monkeypatch):
    examples = Examples(mined, 0)
    for step in (each for each in examples.steps if each.task == "search"):
        situation = Situation(step.goal, mined.page(step.state))
        reply = brief_reply(situation, 600, step.positive.candidate().action)
        assert re.fullmatch(reply_pattern(situation, 600, brief=True), reply)

    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path / "cache")
    base, stage = save_model(tmp_path / "tiny"), "supervised={steps: 2, batch: 2}"
    for recipe in ("policy", "prm"):
        await command("train", f"recipe={recipe}", f"base={base}", stage)
    for folder in ("policy/policy", "prm/ranker"):
        weights = load_file(f"results/{folder}/adapter_model.safetensors")
        assert all(each.any() for name, each in weights.items() if "lora_B" in name)
    model = connect(ModelSettings(provider="local", name=base, adapter="results/policy/policy"), "policy")
    assert model.settings.is_trained
    spans = []
    with reporting_to(spans.append):
        await Policy(model, PolicySettings(samples=1, attempts=1)).propose(situation)
    assert "[assistant]" not in spans[0].prompt and "+results/policy/policy@" in spans[0].name
    await model.close()

    short = save_model(tmp_path / "short", max_position_embeddings=64)
    with pytest.raises(SetupError, match="takes 64"):
        await command("train", "recipe=prm", f"base={short}", stage, "out=short-run")


async def test_the_cross_encoder_learns_its_pairs_and_is_scored(mined, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path / "cache")
    save_encoder("tiny")
    save_encoder("headless", head=False)
    with pytest.raises(SetupError, match="lora_rank=null"):
        await command("train", "recipe=cross_encoder", "base=headless")
    stage = "supervised={steps: 60, batch: 4, micro_batch: 4, learning_rate: 0.01}"
    await command("train", "recipe=cross_encoder", "base=tiny", stage)
    line = ("data=results/preferences", "split=train", "only=[untrained,graph]", "views=actions")
    await command(
        "evaluate", "recipe=ranking", *line, "rows.untrained.model.name=tiny", "rows.graph.model.name=tiny"
    )
    rows = json.loads(Path("results/ranking.json").read_text())["shop"]
    assert rows["graph"]["pairwise"] > 0.8 > rows["untrained"]["pairwise"]

    async def shares(prediction, **adapters):
        judge = CrossEncoderJudge(ModelSettings(provider="cross_encoder", name="tiny", **adapters))
        shown = [Candidate(Click(bid), votes, "", prediction) for bid, votes in (("orders", 1), ("old", 9))]
        return (await judge.compare(Situation(SEARCH.goal, SEARCH.moves[0].page), shown)).shares

    (first, second), (weighed_first, weighed_second) = await shares(None), await shares(None, vote_weight=0.5)
    assert weighed_second / weighed_first == pytest.approx(3 * second / first)

    trained = "results/ranker-graph/ranker"
    assert await shares(None, state_adapter=trained) == await shares(None)
    assert (
        await shares("Opens", state_adapter=trained)
        == await shares("Opens", adapter=trained)
        != await shares("Opens")
    )

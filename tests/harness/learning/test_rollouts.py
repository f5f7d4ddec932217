import io
import json
import operator
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.async_api import async_playwright, expect
from rich.console import Console
from safetensors.numpy import load_file

from agent.dataset import DataSet
from agent.errors import SetupError
from agent.models.local import CrossEncoder
from agent.models.local.conversion import cache
from agent.page import Node, Page
from agent.protocols import Ranking
from agent.situation import Situation
from harness.browser import BrowserSettings
from harness.browser.chromium import launch
from harness.learning.recipes import recipe_of
from harness.learning.rollouts.choices import _choices, _on_the_direct_way, _Step
from harness.learning.rollouts.reading import worths
from harness.learning.rollouts.rounds import _Adapters
from harness.running.runner import run
from harness.running.store import RunFolder
from rankers.improving import hardest_first
from rankers.preferences.examples import Negative, Option, Preference
from rankers.segments import SegmentPair
from tests.agent.local.tiny_models import save_encoder, save_model
from tests.harness.learning.test_train import moved
from tests.harness.reporting.stored_runs import StoredRun
from tests.support.model_server import prompt_of, role_of
from tests.support.recipes import command
from tests.support.runs import configure, run_to_text
from tests.support.shop import Shop, task_of

TASKS = 13
"""Search alone solves the first ten. In the rest, it goes another wrong way."""


@pytest.fixture(scope="module")
async def played(tmp_path_factory):
    async def interfere(body):
        page = prompt_of(body).partition("# Current page")[2]
        if role_of(body) == "ranker":
            return "<verdict>{}</verdict>".format(
                re.search(r"(\w): click\('\w+'\) on link '(Mug|List)", page)[1]
            )
        if role_of(body) == "policy" and "link 'Mug'" in page and "was downloaded" not in prompt_of(body):
            ids = {name: bid for bid, name in re.findall(r"\[(\w+)\] link '(\w+)'", page)}
            rival = "Mug" if int(task_of(body)) < 10 else "List"
            return [f"<action>click('{ids[name]}')</action>" for name in ("Cup", "Cup", rival)]
        return "<action>send_msg_to_user('0')</action>" if "was downloaded" in prompt_of(body) else None

    async with Shop(tmp_path_factory.mktemp("shop"), ["Mug"] * TASKS) as shop:
        shop.interfere = interfere
        await run_to_text(*shop.line, "arms=[react,bo5]", "browser.screenshots=false")
    return shop.out


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.chdir(tmp_path)
    save_encoder("encoder")
    save_model(tmp_path / "tiny")


ENCODER = ("reward_model.name=encoder", "reward_model.adapter=null")


async def mine_segments(played, *more):
    said = await command("mine", "recipe=segments", f"sources={played}", *ENCODER, *more)
    return list(DataSet(Path("results/segments"), "segments").read(SegmentPair)), said


async def test_people_label_the_least_sure_pairs_in_the_viewer(played, here):
    pairs, _ = await mine_segments(played, "ask=2")
    assert len(pairs) == TASKS and sum(pair.gold is not None for pair in pairs) == 10
    model = CrossEncoder("encoder")
    margins = {pair.id: abs(operator.sub(*await worths(model, pair.segments))) for pair in pairs}
    unsure = sorted((pair.id for pair in pairs if pair.gold is None), key=margins.get)

    async with async_playwright() as playwright:
        chromium = await launch(playwright, BrowserSettings())
        page = await chromium.new_page()
        await page.goto(Path("results/segments/report.html").resolve().as_uri())
        await page.get_by_role("link", name="Label", exact=True).click()
        await page.get_by_role("button", name="Right").click()
        await expect(page.locator(".labelling")).to_contain_text("1 of 2 labelled", timeout=30_000)
        await expect(page.locator("[data-card='Shaped reward']").first).to_contain_text("so far")
        await page.keyboard.press("0")
        await expect(page.locator(".labelling")).to_contain_text("2 of 2 labelled", timeout=30_000)
        async with page.expect_download() as saving:
            await page.get_by_text("Save labels.csv").click()
        await (await saving.value).save_as("labels.csv")
        await chromium.close()

    saved = Path("labels.csv").read_text()
    for text in (saved, "\ufeff" + saved.upper().replace("\n", " \r\n\r\n").replace(",", ", ")):
        Path("labels.csv").write_text(text, newline="")
        pairs, _ = await mine_segments(played, "labels=labels.csv")
        by_people = {
            pair.id: pair.verdict for pair in pairs if pair.verdict and pair.verdict.source == "person"
        }
        assert [(by_people[key].chance, by_people[key].by) for key in unsure[:2]] == [
            (0, "labels.csv"),
            (0.5, "labels.csv"),
        ]
    for text, complaint in {f"{unsure[0]},maybe": "first, second or tie", "p0,tie": "Line 1 of"}.items():
        Path("labels.csv").write_text(text)
        with pytest.raises(SetupError, match=complaint):
            await mine_segments(played, "labels=labels.csv")


async def test_a_judge_is_scored_and_paid_once_and_the_reward_model_learns(played, here, scripted):
    def verdict(body):
        first, _, second = prompt_of(body).partition("Agent B:")
        return "<verdict>{}</verdict>".format("A" if "'12'" in first else "B" if "'12'" in second else "C")

    model, server = await scripted(verdict)
    judge = f"judge={{provider: openai, name: scripted, base_url: '{model.settings.base_url}'}}"
    pairs, said = await mine_segments(played, judge, "ask=2")
    assert "on 10 gold pairs: 100% right" in said and "model-labelled" in said
    judged = [pair.verdict for pair in pairs if pair.verdict and pair.verdict.source == "judge"]
    assert [(label.by, label.chance) for label in judged] == [("scripted", 0.5)] * 2
    asked = len(server.requests)
    await mine_segments(played, judge, "ask=3")
    assert len(server.requests) - asked == 2 + (asked - 24)

    stage = "supervised={steps: 15, batch: 4, micro_batch: 4, learning_rate: 0.01}"
    await command("train", "recipe=reward_model", "base=encoder", "start=null", stage)
    trained = CrossEncoder("encoder", "results/reward-model/ranker")
    for pair in (pair for pair in pairs if pair.gold is not None):
        assert operator.gt(*await worths(trained, pair.segments)) == pair.gold
    with pytest.raises(SetupError, match="needs base=encoder lora_rank=16"):
        await command("train", "recipe=reward_model", "start=results/reward-model/ranker", "out=other")


async def test_dpo_and_grpo_improve_the_policy_on_what_search_chose(played, here):
    await command("mine", "recipe=choices", f"sources={played}")
    data = DataSet(Path("results/choices"), "preferences")
    choices = list(data.read(Preference))
    assert len(choices) == 10
    for step in choices:
        (worse,) = step.negatives
        names = [
            data.page(step.state).elements[each.candidate().action.bid].name
            for each in (step.positive, worse)
        ]
        assert (names, worse.rule) == (["Mug", "Cup"], "outcome") and worse.votes > step.positive.votes

    stages = ("dpo={steps: 6, batch: 2, learning_rate: 0.01}", "grpo={steps: 2, batch: 1, max_tokens: 8}")
    await command(
        "train",
        "recipe=improve",
        "base=tiny",
        "start=null",
        *stages,
        *ENCODER,
        "world_model.model={name: tiny, adapter: null, max_tokens: 4}",
    )
    dpo, grpo = (
        json.loads(Path(f"results/improved/{stage}/training.json").read_text()) for stage in ("dpo", "grpo")
    )
    assert dpo["log"][0]["rewards/margins"] == 0 < dpo["log"][-2]["rewards/margins"]
    assert grpo["settings"]["after"] == dpo["settings"] and "kl" in grpo["log"][0]
    assert "rewards/reward_model/mean" in grpo["log"][0]


async def test_reading_a_prompt_once_gives_trls_loss(played, here, monkeypatch):
    monkeypatch.setattr("harness.learning.training.driver._has_bfloat16", lambda: False)
    await command("mine", "recipe=choices", f"sources={played}")

    async def losses(out, start, *more):
        stages = ("dpo={steps: 4, batch: 4, micro_batch: 2, learning_rate: 0.01}", "grpo.steps=0")
        await command("train", "recipe=improve", "base=tiny", f"start={start}", *stages, f"out={out}", *more)
        return [each["loss"] for each in json.loads(Path(out, "dpo/training.json").read_text())["log"][:-1]]

    for name, start in (("new", "null"), ("further", "new/dpo")):
        own = await losses(name, start)
        by_trl = await losses(f"{name}-trl", start, "dpo.arguments={seed: 0}")
        assert own == pytest.approx(by_trl, rel=1e-3) and own[-1] < own[0]


class InOrder:
    """A ranker that presses the buttons so, since a random model would solve a task only by luck."""

    def __init__(self, buttons: list[str]):
        self.buttons = buttons

    async def rank(self, situation, candidates):
        wanted = f"on button '{self.buttons[len(situation.history)]}'"
        described = [situation.describe(each.action) for each in candidates]
        return Ranking([float(each.startswith("click") and each.endswith(wanted)) for each in described])


async def test_the_rounds_run_from_end_to_end_and_resume(here, monkeypatch):
    monkeypatch.setitem(sys.modules, "scripted_rankers", sys.modules[__name__])
    Path("own/env").mkdir(parents=True)
    Path("own/env/mine.yaml").write_text("# @package _global_\ndefaults: [miniwob]")
    line = [
        *(
            "recipe=rounds",
            "rounds=1",
            "trained=null",
            "play.env.tasks=click-button-sequence",
            "play.max_steps=2",
        ),
        "play.models={policy: {name: tiny}, world_model: {name: tiny}, ranker: {name: encoder}}",
        *("collect.arms=[bo5,random]", "reward_model.supervised.steps=2"),
        *("improve.dpo.steps=2", "improve.grpo={steps: 1, batch: 1, max_tokens: 8}"),
    ]

    async def rounds():
        recipe, screen = recipe_of("train", [*line, "env=mine"], [Path("own")]), io.StringIO()
        for arm, buttons in (("bo5", ["ONE", "TWO"]), ("random", ["TWO", "ONE"])):
            ranker = {"_target_": "scripted_rankers.InOrder", "buttons": buttons}
            recipe.collect[f"arms.{arm}"] = {"every_action": True, "ranker": ranker}
        await recipe.run(Console(file=screen, width=200))
        return screen.getvalue()

    with pytest.raises(SetupError, match=r"Did you mean dpo\.steps"):
        await command("train", *line, "improve.dpo.stepz=1")
    with pytest.raises(SetupError, match="Only training tasks"):
        await command("train", *line, "collect.env.split=test")
    with pytest.raises(SetupError, match=r"Did you mean (env\.)?instances"):
        await command("train", *line, "practise.env.instance=2")
    assert not Path("results").exists()

    said = await rounds()
    assert re.search(r"round 0 +\d+% \(\d of 1\).*\nround 1 +\d+% \(\d of 1\)", said)
    collected, practised = (
        {each.task for each in RunFolder(Path("results/rounds/round-1", name)).episodes()}
        for name in ("collect", "practise")
    )
    choices = DataSet(Path("results/rounds/round-1/choices"), "preferences").read(Preference)
    assert len(collected | practised) == 2 and {each.task for each in choices} == collected | practised
    manifest = json.loads(Path("results/rounds/round-1/evaluate/run.json").read_text())
    assert "round-1/policy/grpo@" in manifest["models"]["react"]["policy"]
    weights = load_file("results/rounds/round-1/policy/grpo/adapter_model.safetensors")
    assert any(each.any() for name, each in weights.items() if "lora_B" in name)

    again = await rounds()
    assert again.count("finished earlier") == 3 and "New labels count in a new round" in again
    assert not moved(weights, load_file("results/rounds/round-1/policy/grpo/adapter_model.safetensors"))


async def test_the_gap_recovered_is_over_shared_held_out_tasks(tmp_path):
    def stored_run(name, split="test", max_steps=10, **arms):
        stored = StoredRun(tmp_path / name, arms, config={"max_steps": max_steps})
        for arm, marks in arms.items():
            for task, mark in enumerate(marks):
                stored.play(arm, task, int(mark), labels={"split": split})
        return stored.path

    before, out = stored_run("before", react="100001", bo5_state="111110"), tmp_path / "learning.json"

    async def measure(after):
        pair = f"{{before: {before}, after: {after}}}"
        await command("evaluate", "recipe=learning", f"runs={{miniwob: {pair}, gitea: null}}", f"out={out}")
        return json.loads(out.read_text())

    figures = await measure(stored_run("after", react="11110"))
    assert (figures["gap_recovered"], figures["shaping_auc"]) == (0.75, 0.5)
    with pytest.raises(SetupError, match="validation or test"):
        await measure(stored_run("seen", "train", react="11110"))
    with pytest.raises(SetupError, match="max_steps is 10 in"):
        await measure(stored_run("longer", max_steps=20, react="11110"))


@pytest.mark.parametrize(
    ("states", "kept"), [("aab", "111"), ("abac", "0011"), ("abbcbd", "100011"), ("ababa", "00001")]
)
def test_a_detour_is_left_out_and_a_step_that_shows_no_change_is_not(states, kept):
    steps = [SimpleNamespace(situation=Situation("", Page(state, "", Node("root")))) for state in states]
    assert _on_the_direct_way(SimpleNamespace(steps=steps)) == [mark == "1" for mark in kept]


@pytest.mark.parametrize(("practise", "runs"), [("{}", [None, {"mixed"}]), ("null", [None])])
async def test_only_templates_that_are_sometimes_solved_are_practised(tmp_path, monkeypatch, practise, runs):
    stored, asked = StoredRun(tmp_path / "round-1/collect", ["react"]), []
    marks = {"easy": [1, 1], "mixed": [0, 1], "hard": [0, 0], "unscored": [1, None]}
    for template, own in marks.items():
        for task, mark in enumerate(own):
            stored.play("react", f"{template}.{task}", mark, template=template)

    async def note(config, console, templates=None):
        asked.append(templates)

    monkeypatch.setattr("harness.learning.rollouts.rounds.run", note)
    rounds = recipe_of("train", ["recipe=rounds", f"out={tmp_path}", f"practise={practise}"], [])
    await rounds._play(1, _Adapters(None, None), Console(quiet=True))
    assert asked == runs


async def test_a_run_with_no_task_of_the_templates_plays_nothing(tmp_path):
    async with Shop(tmp_path, ["Mug"]) as shop:
        await run(configure(*shop.line), Console(quiet=True), templates={"another"})
    assert not RunFolder(shop.out).episodes() and not shop.tasks_asked()


def choice(action, votes, way=(), rule="search", **rivals):
    return Preference(
        **{"state": "s", "site": "shop", "source": "run", "task": "t", "goal": "Buy.", "split": "train"},
        way=tuple(("s", each) for each in way),
        positive=Option(action=action, votes=votes),
        negatives=[Negative(action=other, votes=own, rule=rule) for other, own in rivals.items()],
    )


def test_of_two_solutions_the_shorter_is_taught_and_then_the_policys_own():
    def taught(greedy_steps, greedy_solves=True):
        greedy = [choice("a", 1, way="a" * number) for number in range(greedy_steps)]
        played = [
            (SimpleNamespace(success=solved, verdict=solved), [_Step(each, True) for each in steps])
            for solved, steps in ((True, [choice("b", 3, a=15, c=2)]), (greedy_solves, greedy))
        ]
        (step,) = _choices(played)
        return (
            step.positive.action,
            step.positive.votes,
            [(each.action, each.rule) for each in step.negatives],
        )

    assert taught(1) == ("a", 15, [("c", "search")])
    assert taught(2) == ("b", 3, [("c", "search")])
    assert taught(1, greedy_solves=False) == ("b", 3, [("a", "outcome"), ("c", "search")])


def test_a_detour_counts_towards_a_solutions_length():
    direct = [_Step(choice("a", 2, c=1), True), _Step(choice("b", 2, way="a", c=1), True)]
    astray = [_Step(choice("d", 1, way="d" * number), number == 2) for number in range(3)]
    solved = SimpleNamespace(success=True, verdict=True)
    assert [each.positive.action for each in _choices([(solved, astray), (solved, direct)])] == ["a", "b"]


def test_failures_are_trained_on_first_and_then_the_least_voted():
    sure, unsure, failed = choice("a", 18, b=2), choice("a", 2, b=18), choice("a", 19, rule="outcome", b=1)
    assert hardest_first([sure, choice("a", 1), unsure, failed]) == [failed, unsure, sure]

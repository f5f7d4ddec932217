import asyncio
import gzip
import json
import re

import pytest

from agent.dataset import drafting
from agent.errors import SetupError
from agent.protocols import Ranking
from harness.learning.evaluating.ranking.figures import macro
from harness.learning.recipes import recipe_of
from rankers.preferences.examples import KIND, Negative, Option, Preference
from rankers.published import answer
from tests.support.model_server import ModelServer, failure, prompt_of
from tests.support.recipes import command
from tests.support.situations import shop

CARD = (
    "Pick one.\n#### Intent ####\n{intent}\n\n#### AXTREE ####\nNote: ids.\n{observation}\n\n"
    "#### Trajectory ####\nNote: steps.\n{trajectory}\n\n#### start url ####\n{start_url}\n\n"
    "#### current url ####\nThe URL helps.\n{current_url}\n\n#### Assistant Responses ####\n"
    "[The Begin of Response 1]\n\nTHOUGHT:\n{thought1}\n\nACTION:\n{action1}\n\n[The End of Response 1]\n\n"
    "[The Begin of Response 2]\n\nTHOUGHT:\n{thought2}\n\nACTION:\n{action2}\n\n[The End of Response 2]\n"
    "\nGo."
)
TREE = "[7] list ''\n\t[1] link 'Cart'\n\t[2] link 'Help'\n\t[3] button 'Go'"
RIGHT = {"thought": "sound", "action": 'click("1")'}
WRONG = [
    {"thought": "shaky", "action": action}
    for action in ("click('2')", "click('7')", "mouse_move(1, 2)", "scroll(0, 200)")
]


def prm_state(source, index, places):
    """`places` has the right response's place in each of the four rows."""
    rows = []
    for wrong, place in zip(WRONG, places, strict=True):
        pair = [RIGHT, wrong] if place == "1" else [wrong, RIGHT]
        text = CARD.format(
            intent=f"Open the cart of {source} {index}.",
            observation=TREE,
            trajectory=json.dumps([{"thought": "Look.", "action": 'hover("3")'}], indent=2),
            start_url="http://shop.test/start",
            current_url="http://shop.test/now",
            **{f"{name}{n}": text for n, each in enumerate(pair, start=1) for name, text in each.items()},
        )
        rows.append({"source_name": source, "state_idx": index, "prompt": text, "expected": int(place)})
    return rows


PRM = [
    *prm_state("mind2web_test_task", 0, "1111"),
    *prm_state("mind2web_test_domain", 0, "1112"),
    *prm_state("mind2web_test_domain", 1, "1122"),
    *prm_state("webarena", 0, "2221"),
]
REWARD = [
    {
        **{"source_name": "webarena", "task_id": 5, "step_id": step, "intent": "Open the cart."},
        **{"start_url": "http://shop.test/", "current_url": "http://shop.test/now", "text_observation": TREE},
        **{"thought_history": ["early", "late"], "action_history": ["hover('3')", "click('1')"]},
        **{"gt_checklist": "", "chosen": [RIGHT], "rejected": rejected},
    }
    for step, rejected in enumerate([WRONG, [*WRONG[:3], {"thought": "also", "action": "click('1')"}]])
]


class Knows:
    """A user's ranker, with no judge."""

    async def rank(self, situation, candidates):
        return Ranking([float(each.action.element == "1") for each in candidates])


class Believes:
    async def rank(self, situation, candidates):
        return Ranking([float(each.prediction == "Good.") for each in candidates])


class Foresees:
    async def predict(self, situation, action):
        return "Good." if action.element == "1" else None


@pytest.fixture
def score(tmp_path):
    """`await score(data, *overrides)` scores the row `it`, and gives its figures by environment."""

    async def run(data, *overrides, recipe="ranking", row="it"):
        if isinstance(data, list):
            lines, data = data, tmp_path / "rows.jsonl"
            data.write_text("".join(json.dumps(line) + "\n" for line in lines))
        out = tmp_path / "out" / "ranking.json"
        run.screen = await command(
            "evaluate", f"recipe={recipe}", f"data={data}", f"out={out}", f"only={row}", *overrides
        )
        return {name: rows[row] for name, rows in json.loads(out.read_text()).items()}

    return run


@pytest.fixture
def served(serve):
    async def start(script, row="it"):
        server = ModelServer(script)
        url = await serve(server.routes)
        return server, f"rows.{row}.model={{provider: vllm, name: scripted, base_url: '{url}/v1'}}"

    return start


def ranker(kind):
    return f"rows.it._target_={__name__}.{kind.__name__}"


def pair_judge(mode="Knockout"):
    return f"rows.it={{_target_: rankers.{mode}, judge: {{_target_: rankers.published.PairJudge}}}}"


def headline(figures):
    return figures["pairwise"], figures["bon"]


async def test_webprmbench_is_shown_as_stored_and_scored_as_defined(score, served, tmp_path):
    server, model = await served(lambda body: answer(0), "webarbiter")
    (card := tmp_path / "card.txt").write_text(CARD)
    exact = f"rows.webarbiter.judge.layout.template_file={card}"
    figures = await score(PRM, model, exact, recipe="published", row="webarbiter")

    assert {name: headline(each) for name, each in figures.items()} == {
        "mind2web": (0.75, 0.3333),
        "webarena": (0.25, 0),
        "macro": (0.5, 0.1667),
    }
    views = figures["mind2web"]["views"]
    assert (headline(views["thoughts_swapped"]), headline(views["actions"])) == ((0.25, 0), (0.75, 0.3333))
    assert (figures["macro"]["picks_first"], figures["macro"]["pairs"]) == (1, 16)
    assert figures["webarena"]["completion_tokens"] == 2
    assert re.search(r"webarbiter +thoughts +75\.0% \[", score.screen)
    asked = [prompt_of(body) for body in server.requests]
    assert {row["prompt"] for row in PRM} <= set(asked)
    assert ["sound" in each for each in asked].count(False) == 16 and len(asked) == 48


@pytest.mark.parametrize("mode", ["BestOfN", "Knockout", "RoundRobin"])
async def test_every_mode_keeps_the_order_and_gains_nothing_by_its_fallbacks(score, served, mode):
    reply = "<verdict>B</verdict>"
    _, model = await served(lambda body: reply)
    row = [f"rows.it._target_=rankers.{mode}", model, "views=actions"]
    assert (await score(PRM, *row))["mind2web"]["pairwise"] == 0.25
    tied = (await score(PRM[:4], *row, "rows.it.both_orders=true"))["mind2web"]
    assert (tied["pairwise"], tied["ties"]) == (0, 1)
    reply = "Hard to say."
    unread = (await score(PRM[4:8], *row, "rows.it.model.max_tokens=9"))["mind2web"]
    assert (unread["pairwise"], unread["unreadable"]) == (0, 1)


async def test_an_interrupted_row_goes_on_and_states_run_side_by_side(score, served):
    broken, started, together = True, set(), asyncio.Event()

    async def script(body):
        started.add(re.search("cart of .*", prompt_of(body))[0])
        if len(started) == 4:
            together.set()
        await together.wait()
        return failure(400, "Broken.") if broken and len(server.requests) > 12 else answer(0)

    server, model = await served(script)
    with pytest.raises(SetupError, match="The same command goes on"):
        await score(PRM, pair_judge(), model, "views=thoughts")
    broken, before = False, len(server.requests)
    figures = await score(PRM, pair_judge(), model, "views=thoughts")
    assert figures["macro"]["pairwise"] == 0.5
    assert 4 <= len(server.requests) - before <= 8
    before = len(server.requests)
    assert await score(PRM, pair_judge(), model, "views=thoughts") == figures
    assert len(server.requests) == before


async def test_an_edited_template_is_asked_anew(score, served, tmp_path):
    server, model = await served(lambda body: answer(0))
    card = tmp_path / "card.txt"
    row = [pair_judge(), model, f"rows.it.judge.layout.template_file={card}", "views=actions"]
    for text in (CARD, CARD + " Think."):
        card.write_text(text)
        await score(PRM[:4], *row)
    assert len(server.requests) == 8


@pytest.mark.parametrize("form", ["jsonl.GZ", "parquet", "shards"])
async def test_webrewardbench_counts_a_tie_against_the_chosen(score, tmp_path, form):
    data = tmp_path / f"test.{form}"
    if form == "jsonl.GZ":
        data.write_bytes(gzip.compress("\r\n\r\n".join(map(json.dumps, REWARD)).encode("utf-8-sig")))
    else:
        import pyarrow.parquet

        parts = {data: REWARD} if form == "parquet" else {data / f"{n}.parquet": [REWARD[n]] for n in (0, 1)}
        for file, rows in parts.items():
            file.parent.mkdir(exist_ok=True)
            pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    figures = (await score(data, ranker(Knows)))["webarena"]
    assert [figures[name] for name in ("pairwise", "bon", "mrr", "trajectory")] == [0.875, 0.5, 0.75, 0]


async def test_webrewardbench_histories_stop_before_the_step(score, served):
    server, model = await served(lambda body: answer(0))
    await score(REWARD, pair_judge(), model, "views=actions", "concurrency=1")
    asked = [prompt_of(body) for body in server.requests]
    assert ['"early"' in each for each in asked] == [False] * 4 + [True] * 4
    assert not any('"late"' in each for each in asked)


@pytest.fixture
def own(tmp_path):
    with drafting(tmp_path / "set") as draft:
        steps = [
            Preference(
                **{"state": draft.add(shop()), "site": "shop", "source": "", "way": []},
                **{"split": "held_out" if n else "train", "task": f"task {n // 2}", "goal": f"Goal {n}."},
                positive=Option(action="click('1')", prediction="Good."),
                negatives=[Negative(action=f"click('{bid}')", rule="sampled") for bid in "23"],
            )
            for n in range(21)
        ]
        draft.finish(KIND, steps, {}, {})
    return tmp_path / "set"


async def test_predictions_are_hidden_unless_a_row_asks_or_has_a_world_model(score, own):
    blind = (await score(own, ranker(Believes)))["shop"]
    assert (blind["pairwise"], blind["ties"], blind["states"]) == (0, 1, 20)
    stored = (await score(own, ranker(Believes), "rows.it.predictions=true"))["shop"]
    assert headline(stored) == (1, 1) and 0.3 < stored["picks_first"] < 0.7
    foreseen = f"rows.it.world_model._target_={__name__}.Foresees"
    figures = (await score(PRM, ranker(Believes), foreseen, "states=1"))["mind2web"]
    assert (headline(figures), figures["states"], figures["predictions"]["unknown"]) == ((1, 1), 1, 0.8)


async def test_a_random_pick_tosses_a_coin_for_each_pair(score):
    rows = [row for index in range(40) for row in prm_state("webarena", index, "1111")]
    figures = (await score(rows, "rows.it._target_=rankers.RandomPick", "views=actions"))["webarena"]
    assert 0.35 < figures["pairwise"] < 0.65 and figures["bon"] < 0.2


def test_the_macro_interval_adds_independent_margins():
    parts = [{"bon": 0.5, "bon_interval": [0.2, 0.56]}, {"bon": 0.7, "bon_interval": [0.3, 0.78]}]
    assert macro(parts)["bon_interval"] == pytest.approx([0.35, 0.65])


def test_the_shipped_rows():
    rows = recipe_of("evaluate", ["recipe=ranking"]).rows
    assert list(rows) == ["untrained", "random", "graph", "graph_state"]
    assert [name for name, row in rows.items() if row.get("predictions")] == ["graph_state"]


@pytest.mark.parametrize(
    ("rows", "overrides", "says"),
    [
        ([{"question": "?"}], [], "has the columns 'question'. Give WebPRMBench"),
        ([], [], "has no rows"),
        (PRM[:7], [], "mind2web_test_domain 0 has 3"),
        ([PRM[0] | {"expected": 0}], [], "line 1: expected"),
        ([PRM[0] | {"prompt": "Pick one."}], [], "lacks the line #### Intent ####"),
        ([PRM[0] | {"prompt": PRM[0]["prompt"].replace('"Look."', "Look")}], [], "not a JSON array"),
        ([REWARD[0], REWARD[1] | {"chosen": RIGHT}], [], "line 2: chosen"),
        (PRM, ["rows.it.predictions=true"], "has none"),
        (PRM, ["rows.it.world_model._target_=world_model.Peek"], "needs a live site"),
        (PRM, ["rows.it._target_=rankers.BestOfN"], "needs a model"),
        (PRM, ["only=[untraind]"], "Did you mean untrained"),
    ],
)
async def test_anything_else_is_refused(score, rows, overrides, says):
    with pytest.raises(SetupError, match=says):
        await score(rows, ranker(Knows), *overrides)

import io
import json
import re

import pytest
from aiohttp import web
from rich.console import Console

from agent.errors import SetupError
from agent.records import Comparison
from harness.reporting.figures.run import Run
from harness.reporting.reranking.agreement import PositionBias
from harness.reporting.reranking.replay import replays
from harness.reporting.reranking.rerank import rerank
from harness.running.store import RunFolder
from tests.support.model_server import ModelServer, agent_script, failure, prompt_of, role_of
from tests.support.runs import run_to_text, served_by

PAGE = "<title>Shop</title><input aria-label='It&apos;s \"[7] x\"'><a href=/a>Mug</a> <a href=/b>Cup</a>"


def policy(body):
    field, mug, cup = re.findall(
        r"^.*?\[(\w+)\] (?:textbox|link)", prompt_of(body).split("# Current")[1], re.M
    )
    calls = [f"fill('{field}', 'it\\'s \"new\"')"] * 2 + [f"click('{mug}')", f"click('{cup}')"]
    return [f"It looks right. <action>{call}</action>" for call in calls]


def prefers_mugs(body):
    return re.search(r"\b([A-C]): click.*'Mug'", prompt_of(body))[1]


async def reranked(folder, *overrides):
    screen = io.StringIO()
    out = folder / f"rerank{len(list(folder.iterdir()))}.jsonl"
    await rerank(folder, [*overrides, f"out={out}"], Console(file=screen, width=200))
    rankings = [json.loads(line) for line in out.read_text().splitlines()]
    return " ".join(screen.getvalue().split()), rankings


async def test_a_real_runs_steps_are_ranked_again(serve, tmp_path):
    async def page(request):
        return web.Response(text=PAGE.replace("<a", "<p><a"), content_type="text/html")

    check = {"eval_types": ["string_match"], "reference_answers": {"exact_match": "12"}}
    task = {
        "task_id": 0,
        "intent": "Buy.",
        "start_url": await serve([web.get("/{_:.*}", page)]),
        "eval": check,
    }
    (tmp_path / "tasks.json").write_text(json.dumps([task]))
    server, folder = ModelServer(agent_script(policy)), tmp_path / "run"
    line = ["+env=tasks", f"env.file={tmp_path}/tasks.json", f"out={folder}", "max_steps=3"]
    line += ["arms.bo5_state.judge.show_reasoning=true"]
    await run_to_text(*line, "arms=[vote,bo5_state]", *served_by(await serve(server.routes)))
    (tmp_path / "tasks.json").unlink()

    def judged():
        bodies = sorted(json.dumps(body) for body in server.requests if role_of(body) == "ranker")
        server.requests.clear()
        return bodies

    live = judged()
    text, _ = await reranked(folder)
    assert len(live) == 3 and "It looks right." in live[0] and judged() == live
    assert "bo5_state 3 100% (44-100)" in text
    assert "bo5_state, new 3 100% 0% 33% - 0" in text

    text, _ = await reranked(folder, "ranker.both_orders=true", "predictions=false")
    assert "bo5_state, new 6 100% 0% 33% 100% 0" in text
    assert "It changes." in live[0] and not any("It changes." in body for body in judged())

    server.script = prefers_mugs
    text, rankings = await reranked(folder, "ranker=rankers.BestOfN", "ranker.both_orders=true", "arms=vote")
    assert [(each["stored_pick"], each["pick"]) for each in rankings] == [(0, 1)] * 3
    assert re.search(r"vote 3 0% \(0-56\) 0% 33% 0 .* vote, new 6 \d+% \d+% 33% 0% 0", text)
    assert "vote: stored by vote; new rankers.BestOfN with scripted" in text

    server.script = lambda body: failure(400, "No.")
    text, rankings = await reranked(folder, "limit=2")
    assert ["No." in each["error"] for each in rankings] == [True] * 2
    assert "bo5_state 0 - - - 2" in text

    run = Run(RunFolder(folder))
    first = next(replays(*next(run.pages_and_steps(run.episodes))[1:])).situation.page
    assert [node.name for node in first.elements.values()] == ['It\'s "[7] x"', "Mug", "Cup"]

    for mistake, message in {
        "arms=bo5_stat": "Did you mean bo5_state",
        "arms=vote": "had no ranker",
        "max_steps=3": "no setting max_steps",
        "ranker=rankers.Nothing": "cannot be imported",
    }.items():
        with pytest.raises(SetupError, match=message):
            await reranked(folder, mistake)


def test_a_tie_is_shared_between_positions_and_an_unreadable_verdict_counts_for_none():
    bias = PositionBias()
    verdicts = [([0, 1], [0.5, 0.5]), ([1, 0], [0.5, 0.5]), ([2, 3], None), ([3, 2], [0.9, 0.1])]
    bias.add([Comparison(round=0, shown=shown, shares=shares, reply="") for shown, shares in verdicts])
    assert bias == PositionBias(verdicts=3, unreadable=1, first=2, last=1, by_chance=1.5, mirrored=1)

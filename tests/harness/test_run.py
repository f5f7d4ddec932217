import asyncio
import json
import re
from pathlib import Path

import pytest
from aiohttp import web

from agent.errors import SetupError
from agent.records.stored import EpisodeRecord, SpanRecord, StepRecord
from harness.running.store import RunFolder
from tests.support.model_server import ModelServer, agent_script, failure, prompt_of, role_of
from tests.support.runs import run_to_text, served_by, summary_of

EXAMPLE = Path(__file__).parents[2] / "examples" / "keywords"
PAGES = {
    "": "<a href=/mug>Mug</a> <a href=/cup>Cup [red]x[/red] \x1b[31m</a> <button>Idle</button>",
    "mug": "<h1>Mug</h1> costs 12",
    "cup": "<h1>Cup</h1> costs 7",
}


def click(body, name):
    bid = re.search(rf"\[(\w+)\] \w+ '{name}", prompt_of(body))[1]
    return f"<action>click('{bid}')</action>"


def shopper(body):
    if price := re.search(r"costs (\d+)", prompt_of(body)):
        return f"<action>send_msg_to_user('{price[1]}')</action>"
    return [click(body, "Mug"), click(body, "Mug"), click(body, "Cup")]


@pytest.fixture
async def shop(serve, tmp_path):
    """Gives `start(script, tasks)`, which gives the model's server and the command line for a run."""

    async def page(request):
        return web.Response(text=PAGES.get(request.match_info["name"], ""), content_type="text/html")

    site = await serve([web.get("/{name:.*}", page)])

    async def start(script, goals=("What does the mug cost? <b>",)):
        check = {"eval_types": ["string_match"], "reference_answers": {"exact_match": "12"}}
        tasks = [
            {"task_id": n, "intent": goal, "start_url": site, "eval": check} for n, goal in enumerate(goals)
        ]
        (tmp_path / "tasks.json").write_text(json.dumps(tasks))
        server = ModelServer(script)
        url = await serve(server.routes)
        return server, [
            "+env=tasks",
            f"env.file={tmp_path}/tasks.json",
            f"out={tmp_path}/run",
            *served_by(url),
        ]

    return start


async def test_three_arms_are_played_recorded_and_resumed(shop, tmp_path):
    server, line = await shop(agent_script(shopper))
    printed = await run_to_text(*line)
    folder = RunFolder(tmp_path / "run")
    arms = summary_of(folder.path)["arms"]
    assert [(name, arm["episodes"], arm["steps"], arm["errors"]) for name, arm in arms.items()] == [
        (name, 1, 2, 0) for name in ("react", "bo5", "bo5_state")
    ]
    assert arms["react"]["successes"] == 1
    assert sum(arm["prompt_tokens"] for arm in arms.values()) == server.prompt_tokens
    assert sum(arm["completion_tokens"] for arm in arms.values()) == server.completion_tokens
    assert arms["bo5"]["cached_tokens"] is arms["bo5"]["cost"] is None
    assert re.search(r"cost per task +unknown +unknown +unknown", printed)
    assert list(arms["bo5_state"]["latency"]) == ["policy", "world_model", "ranker", "browser", "step"]
    assert "\x1b" not in printed
    assert "mug cost? &lt;b&gt;" in (folder.path / "report.html").read_text()

    first = next(step for step in folder.read(StepRecord) if step.arm == "bo5_state")
    assert [(each.votes, each.prediction) for each in first.candidates] == [
        (14, "It changes."),
        (6, "It changes."),
    ]
    assert first.pick == first.comparisons[0].shown[0]
    assert prompt_of(server.requests[-1]).partition("# Goal")[0].strip() in first.whole_prompts()[-1]
    assert [each.role for each in first.prompts] == ["policy", "world_model", "world_model", "ranker"]
    assert "# Current page" in first.whole_prompts()[-1] and "# Current page" not in first.prompts[-1].rest
    assert first.diff.url.endswith(("/mug", "/cup"))

    paid = len(server.requests)
    with (folder.path / "episodes.jsonl").open("a") as file:
        file.write('{"format": 1, "arm": "torn')
    await run_to_text(*line, "arms=[react,vote]", "concurrency=1")
    assert len(server.requests) == paid + 2
    assert list(summary_of(folder.path)["arms"]) == ["react", "bo5", "bo5_state", "vote"]
    assert len(list(folder.read(EpisodeRecord))) == 4

    with pytest.raises(SetupError, match="max_steps: was 30, now 4"):
        await run_to_text(*line, "max_steps=4")
    with folder.appending(), pytest.raises(SetupError, match="Another process"):
        await run_to_text(*line)


async def test_each_way_an_episode_can_end(shop, tmp_path):
    scripts = {
        "step_limit": lambda body: (
            click(body, "Mug") if "'Cup" in prompt_of(body).split("# Current")[1] else "go_back()"
        ),
        "repeated_action": lambda body: click(body, "Idle"),
        "unparsable": lambda body: "No idea.",
        "time_limit": lambda body: asyncio.Event().wait(),
        "budget": lambda body: "word " * 9000 + click(body, "Idle"),
        "error": lambda body: failure(400, "flagged"),
        "answered": lambda body: "report_infeasible('no')",
    }
    _, line = await shop(lambda body: scripts[re.search(r"# Goal\n(\w+)", prompt_of(body))[1]](body), scripts)
    await run_to_text(
        *line, "arms=react", "max_steps=3", "limits={repeats: 2, episode_seconds: 8, episode_tokens: 9000}"
    )
    episodes = RunFolder(tmp_path / "run").episodes()
    assert {episode.goal: episode.stop_reason for episode in episodes} == {
        reason: reason for reason in scripts
    }
    arm = summary_of(tmp_path / "run")["arms"]["react"]
    assert (arm["episodes"], arm["successes"], arm["error_causes"]) == (7, 0, {"model": 1})


async def test_failed_predictions_and_unreadable_verdicts_are_counted_and_survived(shop, tmp_path):
    others = {"world_model": lambda body: failure(400, "no"), "ranker": lambda body: "Both are fine."}
    _, line = await shop(lambda body: others.get(role_of(body), shopper)(body))
    screen = await run_to_text(*line, "arms=bo5_state", terminal=True)
    arm = summary_of(tmp_path / "run")["arms"]["bo5_state"]
    assert (arm["successes"], arm["failed_predictions"], arm["unreadable_verdicts"]) == (1, 2, 1)
    assert "▶" in screen
    assert "[red]x" in screen


async def test_a_refused_key_stops_the_run_and_an_errored_episode_is_played_again(shop, tmp_path):
    server, line = await shop(lambda body: failure(401, "bad key"), goals=["a", "b", "c"])
    line += ["arms=react", "concurrency=1"]
    with pytest.raises(SetupError, match="key for scripted was refused"):
        await run_to_text(*line)
    assert len(server.requests) == 1
    for server.script, successes in [(lambda body: failure(400, "down"), 0), (shopper, 3)]:
        await run_to_text(*line)
        arm = summary_of(tmp_path / "run")["arms"]["react"]
        assert (arm["episodes"], arm["successes"]) == (3, successes)
    assert len(list(RunFolder(tmp_path / "run").read(EpisodeRecord))) == 6


async def test_waiting_out_a_rate_limit_takes_none_of_an_episodes_time(shop, tmp_path):
    refusals = [failure(429, "slow down", {"Retry-After": "5"})]
    _, line = await shop(lambda body: refusals.pop() if refusals else "send_msg_to_user('12')")
    await run_to_text(*line, "arms=react", "limits.episode_seconds=4.5")
    assert summary_of(tmp_path / "run")["arms"]["react"]["successes"] == 1


async def test_calls_that_hang_take_none_of_an_episodes_time(shop, tmp_path):
    hangs = [asyncio.Event() for _ in range(3)]
    _, line = await shop(lambda body: hangs.pop().wait() if hangs else "send_msg_to_user('12')")
    await run_to_text(*line, "arms=react", "models.policy.timeout=1.5", "limits.episode_seconds=4.4")
    assert summary_of(tmp_path / "run")["arms"]["react"]["successes"] == 1


async def test_prompts_are_stored_in_the_order_asked_whichever_is_answered_first(shop, tmp_path):
    second_answered = asyncio.Event()

    async def script(body):
        if role_of(body) == "world_model" and prompt_of(body).endswith("'Mug'"):
            await second_answered.wait()
            await asyncio.sleep(0.2)
        elif role_of(body) == "world_model":
            second_answered.set()
        return agent_script(shopper)(body)

    _, line = await shop(script)
    await run_to_text(*line, "arms=bo5_state", "max_steps=1")
    (step,) = RunFolder(tmp_path / "run").read(StepRecord)
    assert ["'Mug'" in prompt.rest for prompt in step.prompts[1:3]] == [True, False]


async def test_the_documented_ranker_runs_as_an_arm(shop, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    _, line = await shop(shopper, goals=["Open the cup."])
    await run_to_text(*line, "arms=[vote,keywords]", folders=[EXAMPLE])
    answers = {episode.arm: episode.stop_action for episode in RunFolder(tmp_path / "run").episodes()}
    assert answers == {"vote": "send_msg_to_user('12')", "keywords": "send_msg_to_user('7')"}
    assert (EXAMPLE / "keyword_ranker.py").read_text() in (
        EXAMPLE.parents[1] / "docs/extending.md"
    ).read_text()


async def test_real_small_models_solve_a_miniwob_task(tmp_path):
    await run_to_text(
        "+env=miniwob", "env.tasks=click-button", "env.split=validation", "max_steps=2", f"out={tmp_path}"
    )
    folder = RunFolder(tmp_path)
    assert [(each.success, each.stop_reason) for each in folder.episodes()] == [
        (True, "environment_done")
    ] * 3
    assert all(span.usage.prompt_tokens > 0 for span in folder.read(SpanRecord) if span.kind == "call")
    assert not any(step.rejections for step in folder.read(StepRecord))

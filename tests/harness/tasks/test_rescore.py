"""A real run of `+env=tasks`, then its evidence judged again."""

import io
import json
from pathlib import Path

import pytest
from aiohttp import web
from rich.console import Console

from agent.errors import SetupError
from harness.config.compose import compose_config
from harness.config.schema import RunConfig
from harness.reporting.publish import report
from harness.running.runner import run
from harness.running.store import RunFolder
from harness.scoring.rescoring import rescore
from tests.support.model_server import ModelServer, role_of

CHECKS = {
    "substring": {"reference_answers": {"must_include": ["25"]}},
    "graded": {"reference_answers": {"fuzzy_match": ["1,250 items"]}},
    "page": {"program_html": [{"required_contents": {"must_include": ["in stock"]}}]},
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def totals(folder):
    arm = json.loads((folder / "summary.json").read_text())["arms"]["react"]
    return arm["episodes"], arm["successes"], arm["errors"]


async def test_a_run_is_judged_again_and_left_as_it_is(serve, tmp_path, monkeypatch):
    async def home(_):
        return web.Response(text="<p>1250 in stock</p>", content_type="text/html")

    verdicts = {"scripted": "Hard to say", "strict": "incorrect"}
    models = ModelServer(
        lambda body: (
            "<action>send_msg_to_user('1250')</action>" if role_of(body) else verdicts[body["model"]]
        ),
        names=list(verdicts),
    )
    site = await serve([web.get("/", home), *models.routes])
    monkeypatch.setenv("OPENAI_BASE_URL", f"{site}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    tasks = [
        {"task_id": name, "intent": "How many?", "start_url": site, "eval": CHECKS[name]} for name in CHECKS
    ]
    (tmp_path / "tasks.json").write_text(json.dumps(tasks))
    first, console = tmp_path / "first", Console(file=io.StringIO(), width=200)
    command = [
        "+env=tasks",
        f"env.file={tmp_path / 'tasks.json'}",
        "models=openai",
        "arms=[react]",
        f"out={first}",
    ]
    await run(
        RunConfig(**compose_config([*command, "models.policy.name=scripted", "grader.name=scripted"])),
        console,
    )
    assert totals(first) == (3, 1, 1)
    report([first], console, parquet=True)
    downloads = [Path("files/attempt", name) for name in ("orders.parquet", "episodes.jsonl", ".profile")]
    (first / "files/attempt").mkdir(parents=True)
    for download in downloads:
        (first / download).write_text("downloaded")
    original = contents(first)

    async def rescored(source, name, *overrides):
        asked = len(models.requests)
        await rescore(tmp_path / source, [f"out={tmp_path / name}", *overrides], console)
        return totals(tmp_path / name), len(models.requests) - asked

    verdicts["scripted"] = "correct"
    assert await rescored("first", "graded") == ((3, 2, 0), 1)
    assert not list((tmp_path / "graded").glob("*.parquet")), "They would hold the old scores."
    assert all((tmp_path / "graded" / download).exists() for download in downloads)
    assert {episode.stop_reason for episode in RunFolder(tmp_path / "graded").episodes()} == {"answered"}
    assert await rescored("graded", "webarena", "profile=webarena") == ((3, 3, 0), 0)
    assert "react, task substring: failure -> success" in console.file.getvalue()
    totals_after, _ = await rescored("webarena", "strict", "grader.name=strict")
    assert totals_after == (3, 2, 0)
    config = RunFolder(tmp_path / "strict").config()
    assert (config["env"]["profile"], config["grader"]["name"]) == ("webarena", "strict")
    await rescored("strict", "keyed", f"grader.base_url={site.replace('//', '//hush@')}/v1")
    assert (
        RunFolder(tmp_path / "keyed").config()["grader"]["base_url"] == f"{site.replace('//', '//***@')}/v1"
    )

    for mistake, message in [
        (f"out={first}", "must be a new folder"),
        (f"out={first / 'inside'}", "must be a new folder"),
        (f"out={tmp_path / 'graded'}", "must be a new folder"),
        ("profil=vab", "Did you mean profile"),
        ("profile=other", "'vab' or 'webarena'"),
    ]:
        with pytest.raises(SetupError, match=message):
            await rescore(first, [mistake], console)
    assert contents(first) == original

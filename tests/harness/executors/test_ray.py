"""The real command on real Ray clusters, all on loopback."""

import asyncio
import json
import secrets
import shutil
import tempfile
from ipaddress import ip_address
from pathlib import Path

import psutil
import pytest
from rich.console import Console

from agent.records.stored import EpisodeRecord
from harness.running.runner import run
from harness.running.store import RunFolder
from tests.support.commands import ROOT, Command, family, survivors
from tests.support.model_server import prompt_of
from tests.support.ray_cluster import TwoNodes
from tests.support.runs import configure, run_to_text
from tests.support.shop import PRICE_LIST, results, task_of

EXAMPLE = ROOT / "examples" / "keywords"


@pytest.fixture
def ray_folder():
    """Short, since Ray keeps sockets in it."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        yield Path(name)


def listening_beyond_loopback(processes):
    pids = {process.pid for process in processes}
    sockets = [each for each in psutil.net_connections() if each.pid in pids and each.status == "LISTEN"]
    assert sockets
    return [each for each in sockets if not ip_address(each.laddr.ip.removeprefix("::ffff:")).is_loopback]


async def test_two_nodes_give_the_local_results_though_a_writers_worker_is_killed(
    open_shop, ray_folder, monkeypatch
):
    shop = await open_shop(["Mug", "List", "Order", "Order"])
    line = [*shop.line, "arms=[react,keywords]", f"env.reset.url={shop.site.url}"]
    monkeypatch.syspath_prepend(EXAMPLE)
    await run_to_text(*line, f"out={shop.folder}/local", folders=[EXAMPLE])
    local_resets, killed = shop.site.resets, set()

    own = shutil.copytree(EXAMPLE, shop.folder / "own")
    key = f"key-{secrets.token_hex(8)}"
    line += ["models.policy.api_key_env=SHOP_TOKEN", "--config-dir", own]

    async def kill_the_worker_that_has_just_written(body):
        if task_of(body) == "2" and "costs 1" in prompt_of(body) and not killed:
            workers = nodes.workers()
            assert len({worker.ppid() for worker in workers}) == 2
            assert not listening_beyond_loopback(nodes.processes() | command.processes())
            # The new workers can get these only from the command.
            shutil.rmtree(own)
            (shop.folder / "tasks.json").unlink()
            for worker in workers:
                assert any("--type=" in " ".join(each.cmdline()) for each in family(worker))
                killed.update(family(worker))
                worker.kill()
            await asyncio.Event().wait()

    shop.interfere = kill_the_worker_that_has_just_written
    async with TwoNodes(ray_folder) as nodes:
        line += await nodes.settings()
        async with Command(*line, variables=nodes.login | {"SHOP_TOKEN": key}) as command:
            assert await command.finished() == 0, command.output + nodes.output
        assert killed and not await survivors(killed)

    assert "A Ray worker was lost" in command.output
    assert results(RunFolder(shop.out)) == results(RunFolder(shop.folder / "local"))
    assert shop.site.resets - local_resets == local_resets + 1
    episodes = list(RunFolder(shop.out).read(EpisodeRecord))
    assert len(episodes) == 8
    assert all((shop.out / episode.screenshot).read_bytes().startswith(b"\xff\xd8") for episode in episodes)
    assert next(shop.out.glob("files/react-1-*/downloads/prices.csv")).read_text() == PRICE_LIST
    logs = [file for folder in (ray_folder, shop.out) for file in folder.rglob("*") if file.is_file()]
    assert any(file.name == "raylet.out" for file in logs)
    assert [file for file in logs if key.encode() in file.read_bytes()] == []
    assert key not in command.output


async def test_workers_play_a_run_that_is_narrowed_to_some_templates(open_shop, ray_folder, monkeypatch):
    shop = await open_shop(["Mug", "Mug"])
    file = shop.folder / "tasks.json"
    file.write_text(
        json.dumps([each | {"intent_template_id": each["task_id"]} for each in json.loads(file.read_text())])
    )
    monkeypatch.setenv("RAY_TMPDIR", str(ray_folder))
    await run(configure(*shop.line, "executor=ray", "ray.workers=1"), Console(quiet=True), templates={"1"})
    assert [(each.task, each.success) for each in RunFolder(shop.out).episodes()] == [("1", True)]


async def test_a_private_cluster_stays_on_loopback_and_ends_with_ctrl_c(open_shop, ray_folder):
    shop = await open_shop(["Mug", "Mug"])
    hanging = shop.hang_from(1)
    variables = {"RAY_TMPDIR": str(ray_folder), "RAY_ADDRESS": ""}
    async with Command(*shop.line, "executor=ray", "concurrency=1", variables=variables) as command:
        await command.reaches(lambda: hanging)
        assert not listening_beyond_loopback(command.processes())
        assert not any("dashboard.py" in " ".join(each.cmdline()) for each in command.processes())
        command.press_ctrl_c()
        assert await command.finished() == 130
        assert not await survivors(command.processes())
    assert "1 of 1" in command.output
    assert "Traceback" not in command.output

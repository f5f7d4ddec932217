import json
import os
import sys
from pathlib import Path

import pytest

from agent.errors import SetupError
from harness.executors.cluster import luggage
from harness.executors.cluster.luggage import Luggage
from tests.support.runs import configure, run_to_text


def test_only_what_the_run_may_read_is_sent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    wanted = {"OPENAI_API_KEY": "1", "RANKER_TOKEN": "2", "MY_SHOP": "3", "GITLAB": "4", "EXTRA": "5"}
    monkeypatch.setattr(os, "environ", wanted | {"BANK_PASSWORD": "6", "PW_EXTRA_HEADERS": "headers.json"})
    (tmp_path / "tasks").mkdir()
    tasks = json.dumps({"start_url": "__MY_SHOP__/cart", "storage_state": "./state.json"})
    for name, text in {
        "tasks/a.json": tasks,
        "state.json": "s",
        "headers.json": "h",
        "diary.txt": "d",
    }.items():
        (tmp_path / name).write_text(text)
    line = "+env=tasks env.file=tasks/a.json models=openai models.ranker.api_key_env=RANKER_TOKEN"
    packed = Luggage.pack(configure(*line.split(), "ray.variables=EXTRA"), ["gitlab"])
    assert len(packed.files) == 3
    assert "RANKER_TOKEN" not in repr(packed)

    os.environ.clear()
    task_file = Path(packed.unpack(tmp_path / "worker").env["file"])
    headers = Path(os.environ.pop("PW_EXTRA_HEADERS"))
    assert os.environ == wanted
    assert [file.read_text() for file in (task_file, task_file.with_name("state.json"), headers)] == [
        tasks,
        "s",
        "h",
    ]
    assert task_file.is_relative_to(tmp_path / "worker") and headers.is_relative_to(tmp_path / "worker")


def test_a_memory_travels_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {})
    (tmp_path / "memory.jsonl").write_text("remembered")
    config = configure(
        "+env=miniwob", "arms=react,memory_state", "arms.memory_state.world_model.file=memory.jsonl"
    )
    arms = Luggage.pack(config, []).unpack(tmp_path / "worker").arms
    file = Path(arms["memory_state"].world_model["file"])
    assert file.is_relative_to(tmp_path / "worker") and file.read_text() == "remembered"
    assert arms["react"].world_model is None


async def test_mistakes_are_named_before_ray_starts(open_shop, monkeypatch, unused_tcp_port):
    shop = await open_shop(["Mug"])
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(luggage, "MOST_BYTES", 1000)
    (shop.folder / "large").write_bytes(bytes(1001))
    mistakes = {
        "ray.variables=NO_SUCH_VARIABLE": "NO_SUCH_VARIABLE, which is not set",
        "ray.files=no_such_file": "no_such_file, which does not exist",
        f"ray.files={shop.folder}/large": "Install it on each node",
        f"ray.address=127.0.0.1:{unused_tcp_port}": "No Ray cluster answers",
        "ray.address=ray://127.0.0.1:1": "give HOST:PORT or auto",
    }
    for mistake, message in mistakes.items():
        with pytest.raises(SetupError, match=message):
            await run_to_text(*shop.line, "executor=ray", mistake)

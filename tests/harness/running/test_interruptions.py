"""The real command, ended in each way that it can be."""

import signal
import sys

import psutil
import pytest

from agent.errors import SetupError
from agent.records.stored import EpisodeRecord
from harness.running.store import RunFolder
from tests.support.commands import Command, survivors
from tests.support.runs import run_to_text, summary_of
from tests.support.shop import task_of


async def resumes_with_only_the_second_task(shop):
    shop.interfere, asked = None, len(shop.model.requests)
    await run_to_text(*shop.line)
    assert shop.tasks_asked(asked) == ["1", "1"]
    assert [episode.task for episode in RunFolder(shop.out).read(EpisodeRecord)] == ["0", "1"]
    assert summary_of(shop.out)["arms"]["react"]["successes"] == 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda n: n.name)
async def test_a_signal_leaves_no_process_and_loses_no_episode(open_shop, number):
    shop = await open_shop(["Mug", "Mug"])
    hanging = shop.hang_from(1)
    async with Command(*shop.line, "concurrency=1") as command:
        await command.reaches(lambda: hanging)
        with pytest.raises(SetupError, match="Another process is writing"):
            await run_to_text(*shop.line, "max_steps=2")
        assert any("--type=renderer" in " ".join(each.cmdline()) for each in command.processes())
        command.press_ctrl_c() if number == signal.SIGINT else command.send(number)
        status = await command.finished()
        assert not await survivors(command.processes())
    if number != signal.SIGKILL:
        assert status == 128 + number
        assert "1 of 1" in command.output
        assert command.output.endswith(f"The same command with out={shop.out} resumes this run.\n")
    assert "Traceback" not in command.output
    await resumes_with_only_the_second_task(shop)


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process")
async def test_a_disk_that_fills_mid_line_stops_the_run(open_shop):
    shop = await open_shop(["Mug", "Mug"])
    steps = shop.out / "steps.jsonl"

    async def fill_the_disk(body):
        if task_of(body) == "1":
            room = steps.stat().st_size + 100
            psutil.Process(command.process.pid).rlimit(psutil.RLIMIT_FSIZE, (room, room))
            shop.interfere = None

    shop.interfere = fill_the_disk
    async with Command(*shop.line, "concurrency=1", "browser.screenshots=false") as command:
        assert await command.finished() == 1
    assert f"Error: Cannot write to {shop.out}: File too large." in command.output
    assert "1 of 1" in command.output
    assert "Traceback" not in command.output
    assert shop.tasks_asked() == ["0", "0", "1"]
    assert not steps.read_bytes().endswith(b"\n")
    await resumes_with_only_the_second_task(shop)


async def test_the_local_executor_needs_no_ray():
    code = "import sys, harness.running.runner; sys.exit('ray' in sys.modules)"
    async with Command(program=("-c", code)) as command:
        assert await command.finished() == 0, command.output

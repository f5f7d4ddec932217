import errno
import os
import tempfile
from pathlib import Path

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.errors import SetupError
from agent.records.stored import EpisodeRecord, SpanRecord
from harness.running.store import RunFolder
from tests.support.runs import run_to_text, summary_of


def span(number):
    return SpanRecord(
        arm="é", task=str(number), attempt="a", step=0, kind="call", role="r", name="n", seconds=1
    )


def written(path, count):
    with RunFolder(path).appending() as append:
        for number in range(count):
            append(span(number))
    return (path / "spans.jsonl").read_bytes()


def name_of(descriptor):
    return next((Path(file.path).name for file in psutil.Process().open_files() if file.fd == descriptor), "")


@settings(max_examples=60)
@given(st.data(), st.sampled_from([b"", b"\n", b"\r\n\r\n", b"\0" * 9]))
def test_a_file_cut_anywhere_keeps_its_whole_records_and_takes_more(data, tail):
    with tempfile.TemporaryDirectory() as name:
        folder = RunFolder(Path(name))
        content = written(folder.path, 3)
        ends = [index for index, byte in enumerate(content) if byte == ord("\n")]
        cut = data.draw(st.integers(0, len(content)) | st.sampled_from(ends))
        (folder.path / "spans.jsonl").write_bytes(content[:cut] + tail)
        whole = [span(number) for number, end in enumerate(ends) if end + (b"\0" in tail) <= cut]
        assert list(folder.read(SpanRecord)) == whole
        with folder.appending() as append:
            append(span(9))
        assert list(folder.read(SpanRecord)) == [*whole, span(9)]


def test_damage_before_the_last_line_is_named(tmp_path):
    (tmp_path / "spans.jsonl").write_bytes(b'{"arm": "cut\n' + written(tmp_path, 2))
    with pytest.raises(SetupError, match=r"Line 1 of .*spans\.jsonl is damaged"):
        list(RunFolder(tmp_path).read(SpanRecord))


@pytest.mark.parametrize("name", ["run.json", "config.yaml"])
async def test_another_programs_folder_is_left_alone(open_shop, name):
    shop = await open_shop(["Mug"])
    shop.out.mkdir()
    (shop.out / name).write_text("[1]")
    with pytest.raises(SetupError, match=name):
        await run_to_text(*shop.line)
    assert (shop.out / name).read_text() == "[1]"


async def test_an_episode_reaches_the_disk_after_its_steps_and_before_the_next_starts(open_shop, monkeypatch):
    shop = await open_shop(["Mug", "Mug"])
    synced = []

    def fsync(descriptor):
        if name_of(descriptor) in ("steps.jsonl", "spans.jsonl", "episodes.jsonl"):
            synced.append((name_of(descriptor), len(RunFolder(shop.out).episodes()), len(shop.tasks_asked())))

    monkeypatch.setattr(os, "fsync", fsync)
    await run_to_text(*shop.line, "concurrency=1")
    assert synced[:3] == [("steps.jsonl", 0, 2), ("spans.jsonl", 0, 2), ("episodes.jsonl", 1, 2)]


@pytest.mark.parametrize(
    "name",
    [
        "run.json",
        "config.yaml",
        "schedule.jsonl",
        "spans.jsonl",
        "steps.jsonl",
        "episodes.jsonl",
        "summary.json",
        "report.html",
    ],
)
async def test_a_full_disk_at_each_file_is_explained_and_resumed(open_shop, monkeypatch, name):
    shop = await open_shop(["Mug"])
    fsync = os.fsync

    def half_written(descriptor):
        """Some file systems tell only now that what they accepted has no room."""
        if name in name_of(descriptor):
            os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        fsync(descriptor)

    with (
        monkeypatch.context() as patch,
        pytest.raises(SetupError, match=r"Cannot write to .*: No space left"),
    ):
        patch.setattr(os, "fsync", half_written)
        await run_to_text(*shop.line)
    assert [file.name for file in shop.out.glob(".*") if file.name != ".lock"] == []
    finished, asked = len(RunFolder(shop.out).episodes()), len(shop.model.requests)
    assert finished == (name in ("summary.json", "report.html"))
    await run_to_text(*shop.line)
    assert len(shop.tasks_asked(asked)) == 2 * (1 - finished)
    assert len(list(RunFolder(shop.out).read(EpisodeRecord))) == 1
    assert summary_of(shop.out)["arms"]["react"]["successes"] == 1

import asyncio
import re
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.errors import SetupError
from harness.environment import Task
from harness.scheduling import LostError, ResetSettings, run_in_order
from harness.scheduling.sites import INHERITED, UNDONE

ARMS = ["a", "b", "c"]
SITES = ["shop", "forum", "admin"]


class CrashError(Exception):
    pass


class World:
    """Sites that know who changed them, and refuse any episode that the schedule should not have started."""

    one_at_a_time = ("admin",)

    def __init__(self, folder):
        self.folder = folder / "run"
        self.addresses = {site: f"http://{site}.test/{folder.name}" for site in SITES}
        self.changes = {site: [] for site in SITES}
        self.finished, self.started, self.said, self.running = [], [], [], []
        self.flags = {}
        self.resets = self.most_at_once = 0
        self.plays_left, self.reset_fails, self.is_up = None, False, True

    def wipe(self):
        assert not self.running
        self.changes = {site: [] for site in SITES}
        self.resets += 1

    async def wait_until_ready(self):
        self.is_up = True

    async def reset_sites(self, settings, log, say):
        if self.reset_fails:
            self.changes = {site: [("half a reset", "")] for site in SITES}
            raise CrashError
        self.wipe()
        self.is_up = False

    def check(self, arm, task):
        assert self.is_up
        assert (arm, task.id) not in self.finished
        for site in task.sites if task.access != "isolated" else ():
            for other in self.running:
                if site in other.sites and other.access != "isolated":
                    assert task.access == other.access == "read"
                    assert site not in self.one_at_a_time
            for writer in self.changes[site]:
                assert task.access == "write"
                assert writer[0] == arm
                assert writer in self.finished
                assert int(writer[1]) < int(task.id)

    async def play(self, arm, task):
        self.check(arm, task)
        self.started.append((arm, task.id))
        self.flags[arm, task.id] = task.flags
        if task.access == "write":
            for site in task.sites:
                self.changes[site].append((arm, task.id))
        self.running.append(task)
        self.most_at_once = max(self.most_at_once, len(self.running))
        try:
            for _ in range(1 + int(task.id) * 7 % 5):
                await asyncio.sleep(0)
            if self.plays_left is not None and (len(self.started) > self.plays_left):
                raise CrashError
        finally:
            self.running.remove(task)
        self.finished.append((arm, task.id))

    async def run(self, tasks, arms=ARMS, concurrency=4, crash_after=None, **reset):
        self.reset = ResetSettings(**reset)
        self.plays_left = None if crash_after is None else len(self.started) + crash_after
        with mock.patch("harness.scheduling.sites.reset_sites", self.reset_sites):
            await run_in_order(
                self, tasks, arms, set(self.finished), self.play, concurrency, self.folder, self.said.append
            )

    async def code_asked_for(self, tasks, **options):
        with pytest.raises(SetupError, match="need a reset") as stop:
            await self.run(tasks, **options)
        return code_in(stop.value)

    async def run_another(self, site):
        """A run in a new folder, which writes to `site`."""
        self.reset = ResetSettings()
        said = []

        async def play(arm, task):
            self.changes[site].append(("another run", ""))

        folder = Path(tempfile.mkdtemp(dir=self.folder.parent))
        await run_in_order(self, [writer(0, site)], ["a"], [], play, 1, folder, said.append)
        return said


def code_in(error):
    return re.search(r"env\.reset\.done=(\w+)", str(error))[1]


def reader(number, *sites):
    return Task(str(number), sites=sites, access="read")


def writer(number, *sites):
    return Task(str(number), sites=sites, access="write")


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


TASKS = [
    reader(0, "shop"),
    writer(1, "shop"),
    writer(2, "forum"),
    writer(3, "shop", "forum"),
    reader(4, "forum"),
]

task_lists = st.lists(
    st.tuples(
        st.sampled_from(["read", "write", "write", "isolated"]),
        st.lists(st.sampled_from(SITES), min_size=1, max_size=2, unique=True),
    ),
    min_size=1,
    max_size=8,
).map(lambda rows: [Task(str(n), sites=tuple(s), access=access) for n, (access, s) in enumerate(rows)])

sittings = st.fixed_dictionaries(
    {
        "left_out": st.sets(st.integers(0, 7), max_size=4),
        "arms": st.lists(st.sampled_from(ARMS), min_size=1, unique=True),
        "crash_after": st.none() | st.integers(0, 12),
        "command": st.sampled_from([None, "reset"]),
        "reset_fails": st.sampled_from([False, False, False, True]),
        "resets_by_hand": st.booleans(),
        "another_run_on": st.sampled_from([None, None, None, *SITES]),
    }
)


@settings(max_examples=60)
@given(tasks=task_lists, history=st.lists(sittings, max_size=4), concurrency=st.integers(1, 5))
async def test_no_history_of_crashes_and_edits_lets_an_episode_start_on_wrong_state(
    tmp_path_factory, tasks, history, concurrency
):
    world, code = World(tmp_path_factory.mktemp("world")), None
    used = set()
    for sitting in history:
        chosen = [task for task in tasks if int(task.id) not in sitting["left_out"]]
        world.reset_fails = sitting["reset_fails"]
        before = len(world.started)
        try:
            await world.run(
                chosen,
                sitting["arms"],
                concurrency,
                sitting["crash_after"],
                command=sitting["command"],
                done=code,
            )
        except CrashError:
            pass
        except SetupError as stop:
            if sitting["resets_by_hand"]:
                world.wipe()
                code = code_in(stop)
        shared = {task.id: task.sites for task in tasks if task.access != "isolated"}
        used |= {site for _, task in world.started[before:] for site in shared.get(task, ())}
        if sitting["another_run_on"] in used:
            await world.run_another(sitting["another_run_on"])

    world.reset_fails = False
    await world.run(tasks, ARMS, concurrency, command="reset", done=code)

    assert sorted(world.finished) == sorted((arm, task.id) for arm in ARMS for task in tasks)
    assert world.most_at_once <= concurrency


async def test_a_run_resets_once_before_each_arm_and_reads_first(world):
    await world.run(TASKS, command="reset")

    assert sorted(world.started[:6]) == [(arm, task) for arm in ARMS for task in "04"]
    assert world.started[6:] == [(arm, task) for arm in ARMS for task in "123"]
    assert world.resets == 3


@pytest.mark.parametrize(
    ("tasks", "at_once"),
    [
        ([reader(n, "shop") for n in range(6)], 4),
        ([reader(n, "admin") for n in range(6)], 1),
        ([writer(n, SITES[n % 3]) for n in range(6)], 3),
    ],
)
async def test_episodes_overlap_as_far_as_they_safely_can(world, tasks, at_once):
    await world.run(tasks, ["a"])

    assert world.most_at_once == at_once


async def test_one_arm_needs_no_reset(world):
    await world.run(TASKS, ["a"])

    assert len(world.finished) == len(TASKS)
    assert "No reset is configured" in world.said[0]


async def test_each_reset_by_hand_needs_its_own_code(world):
    first = await world.code_asked_for(TASKS)
    assert set(world.finished) == {(arm, task) for arm in ARMS for task in "04"} | {("a", n) for n in "123"}

    assert await world.code_asked_for(TASKS) == first
    assert await world.code_asked_for(TASKS, done="true") == first
    assert any("env.reset.done=true is ignored" in line for line in world.said)
    assert len(world.finished) == 9

    world.wipe()
    second = await world.code_asked_for(TASKS, done=first)
    assert second != first
    assert await world.code_asked_for(TASKS, done=first) == second
    assert len(world.finished) == 12

    world.wipe()
    await world.run(TASKS, done=second)
    assert len(world.finished) == 15


async def test_an_interrupted_writer_waits_for_a_reset_while_other_sites_go_on(world):
    tasks = [writer(0, "shop"), writer(1, "forum"), writer(2, "shop")]
    with pytest.raises(CrashError):
        await world.run(tasks, ["a"], concurrency=1, crash_after=0)

    await world.code_asked_for(tasks, arms=["a"])

    assert world.finished == [("a", "1")]


async def test_a_resume_between_writers_needs_no_reset(world):
    await world.run(TASKS[:3], ["a"], command="reset")
    await world.run(TASKS[:4], ["a"], command="reset")

    assert world.resets == 1


async def test_a_lost_journal_means_a_reset(world):
    await world.run(TASKS, ["a"])
    (world.folder / "schedule.jsonl").unlink()

    await world.code_asked_for(TASKS)

    assert len(world.finished) == len(TASKS)


async def test_a_line_cut_short_by_a_crash_is_dropped(world):
    code = await world.code_asked_for(TASKS, arms=["a", "b"])
    with (world.folder / "schedule.jsonl").open("a") as journal:
        journal.write('{"event": "wri')
    world.wipe()

    await world.run(TASKS, ["a", "b"], done=code)
    await world.code_asked_for(TASKS)

    assert len(world.finished) == 10


async def test_a_run_in_a_new_folder_is_warned_of_the_last_one(world):
    await world.run(TASKS, ["a"])

    assert any(f"{world.folder} changed shop" in line for line in await world.run_another("shop"))
    assert not any("Warning" in line for line in await world.run_another("admin"))


async def test_a_code_does_not_cover_what_another_run_did_after_the_reset(world):
    code = await world.code_asked_for(TASKS)
    world.wipe()
    await world.run_another("forum")

    assert await world.code_asked_for(TASKS[:2], done=code) != code


async def test_a_run_in_a_new_folder_resets_first_if_it_can(world):
    await world.run_another("shop")
    await world.run(TASKS, ["a"], command="reset")

    assert world.resets == 1


async def test_runs_share_a_deployment_only_to_read(world, tmp_path):
    other = World(tmp_path)
    other.folder = tmp_path / "other"

    async def play(arm, task):
        await other.run([reader(0, "shop")])
        with pytest.raises(SetupError, match="Another run on this machine"):
            await other.run([writer(1, "shop")])

    world.reset = ResetSettings()
    await run_in_order(world, [reader(0, "shop")], ["a"], [], play, 1, world.folder, print)

    assert other.finished == [(arm, "0") for arm in ARMS]


async def test_a_writer_that_names_no_site_locks_them_all(tmp_path):
    events = []

    async def play(arm, task):
        events.append(task.id)
        await asyncio.sleep(0)
        events.append(task.id)

    await run_in_order(object(), [writer(0, "shop"), writer(1)], ["a"], [], play, 4, tmp_path, print)

    assert events == ["0", "0", "1", "1"]


async def test_isolated_tasks_rotate_the_arms_and_leave_no_journal(world):
    await world.run([Task("0"), Task("1")])

    assert ["".join(pair) for pair in world.started] == ["a0", "b0", "c0", "b1", "c1", "a1"]
    assert not world.said
    assert not world.folder.exists()


async def test_a_failure_cancels_the_rest_and_comes_out_as_itself(tmp_path):
    cancelled = []

    async def play(arm, task):
        if task.id == "1":
            raise SetupError("no credit")
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.append(task.id)

    with pytest.raises(SetupError, match="no credit"):
        await run_in_order(object(), [Task(n) for n in "0123"], ["a"], [], play, 3, tmp_path, print)

    assert sorted(cancelled) == ["0", "2"]


async def test_a_lost_writer_and_those_after_it_wait_for_a_reset_and_a_lost_reader_does_not(tmp_path):
    world = World(tmp_path)
    kinds = [
        ("read", "shop"),
        ("write", "shop"),
        ("write", "shop", "forum"),
        ("write", "forum"),
        ("write", "admin"),
    ]
    tasks = [Task(str(n), sites=tuple(sites), access=access) for n, (access, *sites) in enumerate(kinds)]
    to_lose, play = {"0", "1"}, world.play

    async def play_and_lose(arm, task):
        await play(arm, task)
        if task.id in to_lose:
            to_lose.remove(task.id)
            world.finished.remove((arm, task.id))
            raise LostError

    world.play = play_and_lose
    await world.run(tasks, ["a"], command="reset")
    assert [task for _, task in world.started] == ["0", "0", "1", "4", "1", "2", "3"]
    assert world.resets == 2


async def test_two_sites_at_one_address_are_one_site(world):
    world.addresses["forum"] = world.addresses["shop"]

    await world.run([writer(0, "shop"), writer(1, "forum")], ["a", "b"], command="reset")

    assert world.started == [("a", "0"), ("a", "1"), ("b", "0"), ("b", "1")]
    assert (world.most_at_once, world.resets) == (1, 2)


async def test_episodes_on_another_runs_changes_are_flagged_until_a_reset(world):
    await world.run_another("shop")
    world.changes["shop"].clear()  # The run cannot know whether the user did this.
    await world.run(TASKS[:1], ["a"])
    code = await world.code_asked_for(TASKS[:3], arms=["a", "b"])
    world.wipe()
    await world.run(TASKS[:3], ["a", "b"], done=code)

    assert {pair for pair, flags in world.flags.items() if flags} == {("a", "0"), ("b", "0"), ("a", "1")}
    assert world.flags["a", "1"] == (INHERITED,)


async def test_writers_that_a_reset_parted_from_their_arms_earlier_ones_are_flagged(world):
    tasks = [writer(0, "shop"), writer(1, "shop"), writer(2, "forum"), writer(3, "shop")]
    with pytest.raises(CrashError):
        await world.run(tasks[:2], ["a"], concurrency=1, crash_after=1, command="reset")
    await world.run(tasks, ["a", "b"], command="reset")

    flagged = {pair: flags for pair, flags in world.flags.items() if flags}
    assert flagged == {("a", "1"): (UNDONE,), ("a", "3"): (UNDONE,)}

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.errors import SetupError
from harness.envs.miniwob import MiniWoB
from harness.envs.miniwob.catalogue import SEEDS, catalogue, page_seeds
from harness.envs.miniwob.pages import task_pages

HELD_OUT = """
    click-checkboxes click-checkboxes-large click-checkboxes-soft click-checkboxes-transfer click-collapsible
    click-collapsible-2 click-collapsible-2-nodelay click-collapsible-nodelay click-option enter-date
    find-greatest form-sequence form-sequence-2 form-sequence-3 guess-number multi-layouts order-food
    simple-arithmetic
"""


async def task_ids(seed=0, **settings):
    async with MiniWoB(**settings).open(None, seed) as tasks:
        return [task.id for task in tasks]


def test_every_page_is_in_all_or_left_out_for_a_reason():
    assert sorted([*catalogue().sets["all"], *catalogue().left_out]) == task_pages()


def test_the_splits_stay_as_they_were_fixed():
    sets = catalogue().sets
    assert sets["held_out"] == HELD_OUT.split()
    assert len(sets["all"]) == 5 * len(sets["held_out"])
    assert set(sets["demo"]) <= set(sets["all"]) - set(sets["held_out"])
    assert [(seeds.start, seeds.stop) for seeds in SEEDS.values()] == [
        (0, 1_000_000),
        (1_000_000, 2_000_000),
        (2_000_000, 3_000_000),
    ]


@pytest.mark.parametrize("split", ["train", "validation"])
def test_held_out_tasks_are_for_the_test_split_alone(split):
    assert set(catalogue().select(["all"], "test")) - set(catalogue().select(["all"], split)) == set(
        HELD_OUT.split()
    )
    with pytest.raises(SetupError, match=r"env\.split=test"):
        MiniWoB(tasks="click-option", split=split)


@given(st.sampled_from(list(SEEDS)), st.integers(), st.integers(1, 50))
def test_seeds_are_distinct_within_their_split_and_grow_by_adding(split, seed, count):
    seeds = page_seeds("click-button", split, seed, count)
    assert len(set(seeds)) == count
    assert all(each in SEEDS[split] for each in seeds)
    assert page_seeds("click-button", split, seed, count + 1)[:count] == seeds


async def test_the_runs_seed_picks_the_instances():
    ids = await task_ids(tasks=["click-tab", " Click-Link", "click-tab"], instances=2)
    assert [each.split(".")[0] for each in ids] == ["click-tab", "click-link"] * 2
    assert await task_ids(tasks="click-link", instances=2) == ids[1::2]
    assert not set(await task_ids(seed=1, tasks="click-tab,click-link", instances=2)) & set(ids)


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ("click_buton", "Did you mean click-button"),
        ("al", "Did you mean all"),
        ("drag-box", "needs dragging"),
        ([], "empty"),
    ],
)
def test_a_wrong_name_is_refused_with_a_remedy(tasks, message):
    with pytest.raises(SetupError, match=message):
        MiniWoB(tasks=tasks)


def test_the_pages_are_found_without_importing_their_package():
    code = "import sys, harness.envs.miniwob as m; m.MiniWoB(); sys.exit('miniwob' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

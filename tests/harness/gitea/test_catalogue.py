import hashlib
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.actions import Click, parse_action
from agent.errors import ActionError, SetupError
from agent.page import Node, Page
from harness.envs.gitea.tasks.catalogue import catalogue
from harness.envs.gitea.tasks.selection import Selection
from harness.envs.gitea.tasks.steps import link

ENTRIES = list(catalogue().values())


def select(seed=0, **settings):
    return Selection(**settings).select(seed)


def test_the_split_is_fixed():
    """Published results and trained models depend on it. Add tasks under new templates only."""
    lines = sorted(f"{each.task.id} {each.task.labels['split']} {each.spec.intent}" for each in ENTRIES)
    assert Counter(each.task.labels["split"] for each in ENTRIES) == {
        "train": 309,
        "validation": 46,
        "test": 176,
    }
    assert hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12] == "5262450055c7"


def test_unseen_templates_are_in_the_test_split_alone():
    learned = {task.template for split in ("train", "validation") for task in select(split=split)}
    for task in select(split="test"):
        assert task.labels["template"] == ("seen" if task.template in learned else "unseen")


def test_every_task_is_distinct_short_and_needs_no_grader():
    assert len({each.spec.intent for each in ENTRIES}) == len(ENTRIES)
    achievable = [each for each in ENTRIES if each.task.labels["kind"] != "impossible"]
    assert len({(each.task.template, each.spec.eval) for each in achievable}) == len(achievable)
    for each in ENTRIES:
        assert 2 <= len(each.solution.steps) + 1 <= 10
        assert not each.spec.needs_grader
        assert each.task.access == "isolated"
        for step in (*each.solution.steps, each.solution.stop):
            assert str(parse_action(str(step))) == str(step)


def test_no_question_holds_its_own_answer():
    for each in ENTRIES:
        if each.task.labels["kind"] == "lookup":
            assert each.solution.stop.text.lower() not in each.spec.intent.lower()


def test_the_manual_lists_every_template():
    manual = (Path(__file__).parents[3] / "docs/gitea.md").read_text()
    assert {each.task.template for each in ENTRIES if f"`{each.task.template}`" not in manual} == set()


def test_the_default_is_a_few_test_tasks_and_a_named_split_is_whole():
    assert [task.labels["split"] for task in select()] == ["test"] * 3
    assert len(select(split="test")) == 176
    assert select(seed=1) != select(seed=2)


@given(count=st.integers(1, 120), seed=st.integers(0, 1000))
def test_a_count_spreads_over_templates_and_a_larger_one_extends_it(count, seed):
    tasks = select(seed, count=count)
    assert len({task.id for task in tasks}) == count
    assert len({task.template for task in tasks}) == min(count, 60)
    assert select(seed, count=count + 1)[:-1] == tasks


def test_names_are_read_as_people_type_them():
    assert {task.id for task in select(ids=["Close_Issue.2, open_issue.0"])} == {
        "close_issue.2",
        "open_issue.0",
    }
    assert {task.id for task in select(templates=["CLOSE_ISSUE"])} == {"close_issue.0", "close_issue.5"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"templates": ["close_isue"]}, "Did you mean close_issue"),
        ({"ids": ["7"]}, "env.ids names '7'"),
        ({"templates": ["close_pull"], "split": "train"}, "leaves out close_pull"),
        ({"ids": ["close_issue.0"], "split": "train"}, "leaves out close_issue.0"),
    ],
)
def test_a_wrong_selection_is_refused(settings, message):
    with pytest.raises(SetupError, match=message):
        select(**settings)


def test_a_step_finds_its_element_after_the_anchor_or_fails():
    nodes = [
        Node("link", "Close", "1"),
        Node("text", "Freight"),
        Node("button", "Close", "2"),
        Node("link", "Close", "3"),
    ]
    page = Page("http://site", "", Node("main", children=nodes))
    assert link("Clo*").on(page) == Click("1")
    assert link("Close", after="Freight").on(page) == Click("3")
    with pytest.raises(ActionError, match="after 'Payroll'"):
        link("Close", after="Payroll").on(page)

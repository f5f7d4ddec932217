import json
from collections import Counter
from types import SimpleNamespace

import pytest

from agent.dataset import DataSet
from agent.errors import SetupError
from agent.identity import moved
from agent.page import Node, Page
from agent.page.stored import StoredPage
from agent.records.stored import PageRecord
from harness.envs.miniwob import MiniWoB
from harness.learning.exploring.exploration import Exploration
from harness.learning.sources.runs import EXPLORE, read_run
from harness.running.store import Manifest, RunFolder
from tests.harness.reporting.stored_runs import StoredRun
from tests.support.recipes import command
from tests.support.runs import configure
from world_model.branching import KIND, Point
from world_model.effects import effect_of


async def test_a_live_site_is_explored_without_harm_and_only_once(notes, tmp_path):
    line = (
        "+env=site",
        f"env.url={notes.url}",
        "actions=9",
        "branches=9",
        "env.rate=1000",
        f"out={tmp_path}/x",
    )
    assert "Writes are blocked" in await command("explore", *line)
    assert not notes.harm
    moves = [move for each in read_run(RunFolder(tmp_path / "x"), Counter()) for move in each.moves]
    blocked = {write.replace(notes.url, "") for move in moves for write in move.blocked}
    assert blocked == {"POST /wipe", "GET /bye", "GET /notes/1/delete"}
    assert not notes.visits_elsewhere
    assert "0 rounds to go" in await command("explore", *line)
    assert "1 rounds to go" in await command("explore", *line, "actions=10")

    await command("mine", "recipe=branches", f"sources={tmp_path}/x", f"out={tmp_path}/data")
    (home,) = [point for point in DataSet(tmp_path / "data", KIND).read(Point) if not point.way]
    assert home.pairs() and not home.goal


async def test_miniwob_gives_demonstrations_and_a_table_of_world_models(browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tasks = "enter-text,choose-list"
    await command(
        "explore", "+env=miniwob", f"env.tasks={tasks}", "env.instances=1", "actions=24", "branches=2"
    )
    solved = [
        each for each in read_run(RunFolder(tmp_path / "results/explore-miniwob"), Counter()) if each.success
    ]
    assert solved
    env = MiniWoB(tasks=tasks, split="train")
    async with env.open(browser, 0) as listed:
        for demonstration in solved:
            assert len(demonstration.moves) <= 2
            async with env.episode(
                next(task for task in listed if task.id == demonstration.task), browser
            ) as episode:
                page = await episode.session.observe()
                for move in demonstration.moves:
                    page = (await episode.session.act(moved(move.action, move.page, page))).page
                assert (await episode.score(None)).value == 1

    await command("mine", "recipe=preferences", "sources=results/explore-miniwob")
    await command("evaluate", "recipe=negatives", "sample=3")
    assert json.loads((tmp_path / "results/preferences/executed.json").read_text())["all"] == {"worse": 3}

    await command("mine", "recipe=branches", "sources=results/explore-miniwob", "held_out=0.3")
    await command("mine", "recipe=memory")
    line = ("recipe=matching", "only=[action_words,memory,peek]", "second_matcher=null", "points=1")
    assert "uses the environment" in await command("evaluate", *line)
    rows = json.loads((tmp_path / "results/branches/matching.json").read_text())["miniwob"]
    assert list(rows) == ["action_words", "memory", "peek"]
    assert rows["memory"]["tokens"] == rows["peek"]["faults"] == 0
    data = DataSet(tmp_path / "results/branches", KIND)
    key, peeked = json.loads(next(data.folder.glob("predictions/*")).read_text().splitlines()[1])
    point = next(each for each in data.read(Point) if each.state in key)
    real = {
        each.action: effect_of(data.page(point.state), data.page(each.after)).text()
        for each in point.branches
    }
    assert len(peeked["texts"]) > 1 and peeked["texts"].items() <= real.items()
    await command("mine", "recipe=memory", "splits=[train,held_out]")
    with pytest.raises(SetupError, match="has learned from"):
        await command("evaluate", *line)
    with pytest.raises(SetupError, match="has learned from"):
        await command("evaluate", "recipe=matcher_controls", "only=memory_padded")


def test_on_resuming_a_move_counts_once_however_many_ways_lead_on_from_it(tmp_path):
    stored = StoredRun(tmp_path / "x", [EXPLORE])
    stored.play(EXPLORE, "t#0-3", None, steps=())
    (episode,) = stored.folder.episodes()
    keys = episode.model_dump(include={"arm", "task", "attempt"})
    with stored.folder.appending() as append:
        for number, parent in enumerate([None, 0, 1, 1]):
            links = [Node("link", f"Link {bid}", id=bid) for bid in "123"]
            page = StoredPage.of(Page(f"http://site.test/{number}", "", Node("root", children=links)))
            append(PageRecord(**keys, number=number, parent=parent, action=f"click('{number}')", page=page))
    exploration = Exploration(SimpleNamespace(env=None, config=None), None, None, stored.folder, None)
    exploration._recall([], [episode])
    assert sum(exploration._chooser._kinds.values()) == 3


async def test_nothing_is_learned_from_a_test(tmp_path):
    with pytest.raises(SetupError, match="not a training task"):
        await command("explore", "+env=miniwob", "env.split=test", f"out={tmp_path}/x")
    folder = RunFolder(tmp_path)
    folder.describe(
        {"arms": {}, "env": configure("+env=webarena_lite").env},
        Manifest(env="webarena_lite", models={"react": {}}, versions={}),
    )
    with pytest.raises(SetupError, match="all for testing"):
        await command("mine", "recipe=branches", f"sources={tmp_path}", f"out={tmp_path}/data")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mine", "recipe=branches, recipe=choices, recipe=memory"),
        ("mine recipe=branch", "Did you mean branches"),
        ("mine recipe=branches", "sources is needed"),
        ("mine recipe=branches sources=absent", "absent, which does not exist"),
        ("mine recipe=memory data=absent", "absent is not a data set"),
        ("evaluate recipe=matching only=memry", "Did you mean memory"),
        ("train recipe=world_model grpo.step=1", "Did you mean grpo.steps"),
    ],
)
async def test_mistakes_are_named(line, message):
    with pytest.raises(SetupError, match=message):
        await command(*line.split())

from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.actions import parse_action
from agent.dataset import DataSet, drafting, taking_turns
from agent.errors import SetupError
from agent.experience import Trajectory
from agent.identity import state_id
from tests.support import forge
from world_model.branching import KIND, Branch, Point, StateGraph
from world_model.training import Examples


def mined(folder, trajectories, unseen=0.0):
    with drafting(folder) as draft:
        graph = StateGraph(draft)
        for trajectory in trajectories:
            graph.add(trajectory, "test")
        draft.finish(KIND, graph.points({"held_out": 0.2, "validation": 0.1, "unseen": unseen}), {}, None)
    return DataSet(folder, KIND)


def test_visits_under_other_ids_merge_and_each_action_still_names_its_element(tmp_path):
    data = mined(tmp_path, forge.tours(["orchard/kiln"]))
    points = list(data.read(Point))
    assert [len(point.branches) for point in points] == [3] * 4
    for point in points:
        for branch in point.branches:
            label = data.page(point.state).elements[parse_action(branch.action).element].name
            assert branch.after == state_id(forge.page("orchard/kiln", label))


def test_a_point_keeps_the_goal_and_history_that_led_to_it(tmp_path):
    moves = [forge.move("a/b", "Wiki"), forge.move("a/b", "Issues", "Wiki", first_id=50)]
    data = mined(tmp_path, [Trajectory("forge", "1", "Find it.", moves)])
    point = next(point for point in data.read(Point) if point.way)
    situation = data.situation(point.goal, point.way, point.state)
    assert (situation.goal, situation.page.title) == ("Find it.", "Wiki - b")
    assert (
        situation.history[0].description.endswith("on link 'Wiki'")
        and "/a/b/wiki" in situation.history[0].result
    )


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), max_size=12))
def test_pairs_are_symmetric_apart_and_real(outcomes):
    branches = [
        Branch(action=str(n), after=str(after), blocked=["POST /"] * blocked)
        for n, (after, blocked) in enumerate(outcomes)
    ]
    pairs = Point.model_construct(branches=branches).pairs()
    names = [(one.action, other.action) for one, other in pairs]
    assert len(set(names)) == len(names) and set(names) == {pair[::-1] for pair in names}
    assert all(one.after != other.after and not one.blocked for one, other in pairs)
    assert bool(pairs) == (len({each.after for each in branches if not each.blocked}) > 1)


def test_each_site_is_split_alike_and_training_sees_only_its_share(tmp_path):
    large = list(forge.tours(f"big/repo{letter}" for letter in "abcdefghij"))
    small = [replace(each, site="small") for each in forge.tours(f"small/repo{letter}" for letter in "abcde")]
    data = mined(tmp_path, [*large, *small])
    points = list(data.read(Point))
    assert len({point.state for point in points}) == len(points)
    assert Counter((point.site, point.split) for point in points) == {
        **{("forge", "train"): 28, ("forge", "held_out"): 8, ("forge", "validation"): 4},
        **{("small", "train"): 14, ("small", "held_out"): 4, ("small", "validation"): 2},
    }
    allowed = {
        data.page(point.state).url.removeprefix(forge.SITE) for point in points if point.split == "train"
    }
    examples = Examples(data, brief=True, page_budget=600, seed=0)
    for prompts in (
        [each[0] for each in examples.supervised("diff")],
        [each[0] for each in examples.contrasts(1)],
    ):
        assert {prompt[-1].content.split()[1] for prompt in prompts} == allowed
    pairs = Counter((real.after, other.after) for point in examples.points for real, other in point.pairs())
    for most in (1, 2):
        contrasts = list(examples.contrasts(most))
        assert Counter((real, other) for _, real, others in contrasts for other in others) == pairs
        assert max(len(others) for *_, others in contrasts) == most


def test_a_site_gives_its_share_in_each_turn_until_it_runs_out():
    items = [(site, site) for site in "aaaaabbb"]
    assert "".join(taking_turns(items, 0)) == "abababaa"
    assert "".join(taking_turns(items, 0, {"a": 3})) == "aaabaabb"


def test_an_unseen_kind_of_page_is_in_no_other_split(tmp_path):
    points = list(mined(tmp_path, forge.tours(["a/b", "c/d", "e/f"]), unseen=0.5).read(Point))
    unseen = {point.kind for point in points if point.split == "unseen"}
    assert len(unseen) == 2 and not unseen & {point.kind for point in points if point.split != "unseen"}


def test_a_page_that_spells_out_less_is_still_of_its_kind(tmp_path):
    covered = forge.move("a/b", "Issues", "Wiki")
    covered.page.root.children[0].name = "Close"
    points = mined(tmp_path, [*forge.tours(["a/b"]), Trajectory("forge", "1", "", [covered])]).read(Point)
    assert len({point.kind for point in points}) == 4


def test_a_real_result_replaces_a_blocked_one(tmp_path):
    real = forge.move("a/b", "Wiki")
    blocked = replace(real, after=real.page, blocked=["POST /"])
    (point,) = mined(tmp_path, [Trajectory("", "1", "", [move]) for move in (blocked, real, blocked)]).read(
        Point
    )
    assert [branch.after for branch in point.branches] == [state_id(real.after)]


def test_a_failed_attempt_leaves_the_old_data_set_whole(tmp_path):
    def failing():
        yield from forge.tours(["c/d"])
        raise SetupError("Cut off.")

    before = list(mined(tmp_path, forge.tours(["a/b"])).read(Point))
    with pytest.raises(SetupError):
        mined(tmp_path, failing())
    data = DataSet(tmp_path, KIND)
    assert (
        list(data.read(Point)) == before and data.page(before[0].state) and len(list(tmp_path.iterdir())) == 3
    )

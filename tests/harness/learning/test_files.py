import gzip
import json
import random
import tracemalloc
from collections import Counter

import pytest

from agent.errors import SetupError
from agent.page import diff, render
from harness.learning.sources.files import read_file


def tree(title, url):
    return f"RootWebArea '{title}', url='{url}'\n\t[1] link 'Next'\n\t[2] LabelText ''\n\t\tStaticText 'Note'"


def go_browse(number, action="click('1')", trajectory=0, domain="map", prefix=False, last="reply"):
    return {
        "graph_data": {"domain": domain, "root_url": "http://host.test:81/"},
        "traj_data": {"traj_num": trajectory, "goal": "Find Lima", "success": True},
        "step_data": {
            "step_number": number,
            "action": "reply",
            "parsed_action": action,
            "thought": "Go on \ud83d.",
            "misc": {"is_prefix_step": True} if prefix else None,
            "obs": {"axtree_txt": tree(f"Page {number}", "http://host.test:81/"), "last_action": last},
        },
    }


def webarena(number, action="click [1]", url="http://host.test:81/", **more):
    return {
        "episode": "e1",
        "step": number,
        "site": "reddit",
        "objective": "Post",
        "url": url,
        "observation": f"Tab 0 (current): x\n\n[9] RootWebArea 'Page {number}'\n\t[1] link 'Next'",
        "reply": f"Next, then. ```{action}```",
        "action": action,
        **more,
    }


@pytest.fixture
def write(tmp_path):
    def write(rows, name="steps.jsonl", start="", end="\n"):
        data = (start + "".join(json.dumps(row) + end for row in rows)).encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.lower().endswith(".gz") else data)
        return tmp_path / name

    return write


def outline(path, skipped=None):
    return [
        (each.site, each.task, [(m.page.title, str(m.action), m.after and m.after.title) for m in each.moves])
        for each in read_file(path, Counter() if skipped is None else skipped)
    ]


def test_go_browse(write):
    path = write([go_browse(0), go_browse(1), go_browse(3, "send_msg_to_user('x')"), go_browse(4)])
    moves = [
        ("Page 0", "click('1')", "Page 1"),
        ("Page 1", "click('1')", None),
        ("Page 3", "send_msg_to_user('x')", None),
        ("Page 4", "click('1')", None),
    ]
    assert outline(path) == [("map", "map-0", moves)]
    [trajectory] = read_file(path, Counter())
    assert (trajectory.goal, trajectory.success) == ("Find Lima", True)


def test_a_prefix_does_not_lead_to_the_episode_spliced_after_it(write):
    rows = [
        go_browse(0, prefix=True),
        go_browse(1, prefix=True),
        go_browse(2, last="goto('x')"),
        go_browse(3),
    ]
    [(_, _, moves)] = outline(write(rows))
    assert [after for *_, after in moves] == ["Page 1", None, "Page 3", None]


def test_webarena_steps(write):
    [trajectory] = read_file(write([webarena(0, "type [1] [hi] [1]"), webarena(1, "stop [done]")]), Counter())
    typed, _ = trajectory.moves
    assert (trajectory.site, trajectory.goal, trajectory.success) == ("reddit", "Post", None)
    assert str(typed.action) == "fill('1', 'hi', press_enter=True)"
    assert render(typed.after) == "URL: http://host.test:81/\nTitle: Page 1\n[1] link 'Next'"


def test_order_and_the_way_a_file_was_saved_change_nothing(write):
    rows = [
        go_browse(number, trajectory=trajectory, domain=domain)
        for domain in ("map", "gitlab")
        for trajectory in (0, 1)
        for number in range(12)
    ]
    expected = outline(write(rows))
    assert [len(moves) for *_, moves in expected] == [12] * 4
    random.Random(0).shuffle(rows)
    assert outline(write(rows, start="\ufeff\r\n", end="\r\n\r\n")) == expected
    assert outline(write([{"json": row, "png": None} for row in rows], "steps.JSONL.GZ")) == expected


def test_unusable_steps_are_counted_and_still_show_what_came_before(write):
    refused = ["The previous prediction you issued was ..., the format was incorrect."]
    rows = [
        *(webarena(0), webarena(0), webarena(1, "dance [1]"), webarena(2, None), webarena(3, "click [77]")),
        *(webarena(4), webarena(5, previous_actions=refused)),
    ]
    skipped = Counter({"unreadable action": 1})
    moves = [("Page 0", "click('1')", "Page 1"), ("Page 5", "click('1')", None)]
    assert outline(write(rows), skipped) == [("reddit", "e1", moves)]
    assert skipped == {
        "unreadable action": 3,
        "element not on the page": 1,
        "action not carried out": 1,
        "repeated row": 1,
    }


def test_an_element_that_is_no_control_resolves_and_is_no_change(write):
    rows = [go_browse(0, "click('2')"), go_browse(1)]
    rows[1]["step_data"]["obs"] = rows[0]["step_data"]["obs"]
    [trajectory] = read_file(write(rows), Counter())
    first, second = trajectory.moves
    assert first.page.elements["2"].role == "label"
    assert not diff(first.page, first.after)
    assert "2" not in second.page.elements


def test_the_site_is_the_one_that_the_page_is_on(write):
    urls = [
        *("http://host.test:81/", "about:blank", "http://host.test:8023/a", "http://wikipedia.test/"),
        *("https://other.test/", "http://host.test:81/b"),
    ]
    stays = outline(write([webarena(number, url=url) for number, url in enumerate(urls)]))
    assert [site for site, *_ in stays] == ["reddit", "gitlab", "wikipedia", "other.test", "reddit"]
    assert [after for *_, after in stays[0][2]] == ["Page 1", "Page 2"]


def test_memory_does_not_grow_with_the_file(write):
    padding = "\n\tStaticText '" + "word " * 4000 + "'"
    rows = [webarena(number // 200, episode=number % 200) for number in range(400)]
    path = write([row | {"observation": row["observation"] + padding} for row in rows])
    tracemalloc.start()
    moves = sum(len(each.moves) for each in read_file(path, Counter()))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert moves == 400
    assert peak < path.stat().st_size / 5


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.jsonl", b"\n", "has no steps"),
        ("a.jsonl", b'{"step_data": {}, "traj_reward": 1}', "columns 'step_data', 'traj_reward'. Give"),
        ("a.json", b"[\n{}\n]", "line 1 is not a JSON object"),
        ("a.jsonl", json.dumps(webarena(0)).encode() + b'\n{"episode', "line 2 is not a JSON object"),
        ("a.jsonl", json.dumps(webarena("first")).encode(), "line 1: step: .* integer"),
        ("a.jsonl", b'{"step_data": {}, "traj_data": {}}', "line 1: traj_data.traj_num: Field required"),
        ("a.jsonl", "{}".encode("utf-16"), "cannot be read"),
        ("a.jsonl.gz", gzip.compress(json.dumps(webarena(0)).encode(), mtime=0)[:-20], "cannot be read"),
        ("a.jsonl", None, "cannot be read"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(tmp_path, name, data, message):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(SetupError, match=message):
        list(read_file(tmp_path / name, Counter()))

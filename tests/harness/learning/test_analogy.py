import pytest

from agent.actions import Click, Fill
from agent.page import Node, Page
from harness.learning.exploring.analogy import Analogy, Family, swaps


def page(*nodes):
    return Page("http://mail.test/", "", Node("document", children=nodes))


def inbox(*senders):
    rows = [
        (Node("clickable", f"{name} Hello", f"{name}-open"), Node("clickable", "star", f"{name}-star"))
        for name in senders
    ]
    return page(*(node for row in rows for node in row))


def table(**cells):
    texts = (Node("text", text) for row in cells.items() for text in row)
    return page(*texts, Node("textbox", "Answer", "1", states=("editable",)))


def test_goals_are_compared_phrase_by_phrase():
    old, new = 'Tell Ann that "It is late" now', 'Tell Bo that "Come home" now'
    assert swaps(old, new) == {"Ann": "Bo", "It is late": "Come home"}
    assert Family({old, new}).particulars(new) == ["Bo", "Come home"]
    assert swaps('It starts "Tur".', 'It starts "Com" and ends "os".') == {"Tur": "Com"}


@pytest.mark.parametrize("part", ["open", "star"])
def test_an_element_is_found_beside_what_the_new_goal_names(part):
    found = Analogy({"Ann": "Di"}).of(Click(f"Ann-{part}"), inbox("Ann", "Bo"), inbox("Cy", "Ed", "Di"))
    assert found == Click(f"Di-{part}")


def test_text_is_taken_from_where_it_came_before():
    before, now = table(Town="Lima", Pet="otter"), table(Age="7", Town="Oslo", Car="van")
    assert Analogy({"Pet": "Town"}).of(Fill("1", "otter"), before, now) == Fill("1", "Oslo")
    assert Analogy({"Ann": "Bo"}).of(Fill("1", "Hi Ann"), before, now) == Fill("1", "Hi Bo")
    assert Analogy({}).of(Fill("1", "x"), before, inbox("Ann")) is None

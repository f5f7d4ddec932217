import pytest
from hypothesis import given, settings

from agent.page import Node
from tests.agent.page.trees import page_of, pages, text
from tests.support import forge
from world_model.effects import effect_of

BOX = Node("checkbox", "figs", "1")


@pytest.mark.parametrize(
    ("after", "said"),
    [
        (page_of(BOX), "Nothing changes on /."),
        (page_of(Node("checkbox", "figs", "1", states=["checked"])), "Now checkbox 'figs' checked."),
        (page_of(BOX, Node("menu", children=[Node("link", "Edit", "2"), text("or")])), "Shows Edit; or."),
        (page_of(Node("alert", children=[text("Saved")])), "Alert: Saved. Hides figs."),
        (
            page_of(text("Tea"), url="http://shop.test/c/4", title="Drinks"),
            "Opens /c/4. Title: Drinks. Shows Tea.",
        ),
        (page_of(url="http://other.test/a"), "Opens http://other.test/a."),
    ],
)
def test_says_what_changed(after, said):
    assert effect_of(page_of(BOX), after).text() == said


def test_what_the_goal_seeks_is_told_first_however_far_down_it_is():
    rows = [Node("link", f"Order {name}", name) for name in (f"x{n}" for n in range(40))]
    effect = effect_of(
        page_of(BOX), page_of(*rows, Node("link", "Refund for figs", "9"), url="http://shop.test/a")
    )
    assert effect.text("Open the refund.").startswith("Opens /a. Shows Refund for figs; Order x0")
    assert effect.text("Buy some tea.") == effect.text() and "Refund" not in effect.text()


def test_a_blocked_write_is_told_as_its_request_and_not_as_what_the_page_made_of_that():
    effect = effect_of(forge.page("a/b"), forge.page("a/b", "Wiki"), [f"POST {forge.SITE}/a/b/delete"])
    assert effect.text() == "Sends POST /a/b/delete."


@settings(max_examples=40)
@given(pages(), pages())
def test_is_one_short_line(before, after):
    said = effect_of(before, after).text(after.title)
    assert said.strip(".") and "\n" not in said and len(said) < 400

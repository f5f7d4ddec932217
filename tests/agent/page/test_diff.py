from copy import deepcopy
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from agent.page import Node, PageDiff, Tab, count_tokens, diff, render
from tests.agent.page.trees import orders, page_of, pages, row, text


def told(before, after, budget=200):
    return diff(page_of(*before), page_of(*after)).summary(budget)


def test_a_move_tells_where_to_and_what_is_new_there():
    before = page_of(Node("link", "Home", id="1"), text("Welcome"))
    after = page_of(
        Node("link", "Home", id="5"),
        text("Empty"),
        Node("heading", "Cart"),
        url="http://shop.test/cart",
        title="Cart",
    )
    assert (
        diff(before, after).summary(100) == "Now at http://shop.test/cart 'Cart'\nNew: heading 'Cart'; Empty"
    )


def test_values_and_states_are_told_by_element_even_inside_a_row():
    def form(value, box, button):
        return [
            Node("textbox", "Name", id="1", value=value),
            row("Tea", Node("checkbox", id="2", states=box)),
            Node("button", "Send", id="3", states=button),
        ]

    assert told(form("", ["unchecked"], ["disabled"]), form("Ann", ["checked", "focused"], [])) == (
        "Changed: textbox 'Name' value='Ann'; [2] checkbox checked; button 'Send' no longer disabled"
    )


def test_a_select_tells_its_value_and_not_its_options():
    def select(chosen):
        options = [Node("option", name, states=["selected"] * (name == chosen)) for name in ("Red", "Blue")]
        return [Node("combobox", "Colour", id="1", value=chosen, children=options)]

    assert told(select("Red"), select("Blue")) == "Changed: combobox 'Colour' value='Blue'"


def test_an_alert_comes_first_and_survives_a_small_budget():
    after = [orders(50), Node("alert", children=[text("Card declined")])]
    assert told([text("Paying")], after, 30).startswith("Alert: Card declined")
    assert told([text("Paying")], after).endswith("more)\nGone: Paying")


def test_one_of_several_equal_lines_is_missed():
    assert told([text("Tea")] * 3, [text("Tea")] * 2) == "Gone: Tea"


def test_an_edit_at_the_end_of_a_long_line_is_shown():
    long = "Terms and conditions. " * 50
    summary = told([row(long, "Open")], [row(long, "Closed")])
    assert "Closed" in summary
    assert "Open" in summary


def test_drawing_the_same_page_afresh_is_no_change():
    assert not diff(page_of(Node("button", "Go", id="1")), page_of(Node("button", "Go", id="2")))


def test_sorting_scrolling_turning_focus_and_tabs_are_changes():
    page = page_of(orders(50))
    field = Node("textbox", "Name", id="1")
    tabs = [Tab("", page.url)] * 2
    assert told([row("a"), row("b")], [row("b"), row("a")]) == "The order changed."
    assert told([orders(50)], [orders(50, range(20, 40))]) == "Another part of the page is in view."
    assert diff(page, replace(page, part=1)).view_moved
    assert told([field], [replace(field, states=["focused"])]) == "Only the focus moved, to textbox 'Name'."
    assert diff(page, replace(page, tabs=tabs, active_tab=1)).summary(50) == "Open tabs: 2.\nTab 1 is active."


def test_a_huge_change_is_stored_small():
    after = page_of(
        orders(2000), text("x" * 100_000), title="\ud83d" * 9000, url="http://shop.test/#" + "u" * 9000
    )
    change = diff(page_of(text("y" * 100_000)), after)
    assert change.appeared.count == 2003
    assert len(change.model_dump_json()) < 4000


@given(pages())
def test_a_page_does_not_differ_from_its_copy(page):
    change = diff(page, replace(page, root=deepcopy(page.root)))
    assert not change
    assert change.summary(20) == "Nothing changed."


@given(pages(), st.data())
def test_a_new_value_in_any_element_is_noticed(page, data):
    after = replace(page, root=Node("document", children=[deepcopy(page.root), Node("textbox", id="0")]))
    before = replace(after, root=deepcopy(after.root))
    after.elements[data.draw(st.sampled_from(list(after.elements)))].value = "brand new"
    assert render(before) != render(after)
    assert "value='brand new'" in diff(before, after).summary(200)


@given(pages(), pages(), st.integers(0, 150))
def test_any_diff_can_be_stored_and_told_within_a_budget(before, after, budget):
    change = diff(before, after)
    assert PageDiff.model_validate_json(change.model_dump_json()) == change
    assert count_tokens(change.summary(budget)) <= budget
    assert len(change.summary(budget).splitlines()) <= 9

from copy import deepcopy

import pytest
from hypothesis import given

from agent.actions import Click
from agent.identity import identities, moved, page_kind, state_id, steady_url, template_of
from agent.page import Node, Page
from agent.page.stored import StoredPage
from tests.agent.page.trees import page_of, pages, row, text
from tests.support import forge


def renumbered(page):
    root = deepcopy(page.root)
    for node in root.walk():
        node.id = node.id and f"9{node.id}"
        node.in_view = not node.in_view
        node.states = [state for state in node.states if state != "focused"]
    return Page(page.url, page.title, root, page.tabs)


@given(pages())
def test_ids_focus_and_scrolling_make_no_difference(page):
    again = renumbered(page)
    assert state_id(again) == state_id(page)
    assert len(set(identities(page).values())) == len(page.elements)
    assert all(moved(Click(bid), page, again) == Click(f"9{bid}") for bid in page.elements)


@given(pages())
def test_a_stored_page_comes_back_whole(page):
    again = StoredPage.of(page).restored()
    assert StoredPage.of(again) == StoredPage.of(page)
    assert [len(node.children) for node in again.root.walk()] == [
        len(node.children) for node in page.root.walk()
    ]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("opened 3 minutes ago", "opened an hour ago", True),
        ("Saved at 10:04:55", "Saved at 9:00:01 PM", True),
        ("Page: 12ms", "Page: 7.5 ms", True),
        ("3 open issues", "4 open issues", False),
        ("Departs 10:04", "Departs 11:04", False),
        ("Due Jan 2, 2024", "Due Jan 3, 2024", False),
    ],
)
def test_only_text_that_changes_by_itself_is_ignored(one, other, same):
    assert (state_id(page_of(text(one))) == state_id(page_of(text(other)))) == same


def test_values_and_states_are_part_of_a_state():
    boxes = [
        Node("checkbox", "A", "1"),
        Node("checkbox", "A", "1", states=["checked"]),
        Node("checkbox", "A", "1", "x"),
    ]
    assert len({state_id(page_of(box)) for box in boxes}) == 3


@pytest.mark.parametrize(
    ("url", "steady"),
    [
        ("http://a.test/list/?_=17&page=2", "http://a.test/list?page=2"),
        ("http://a.test/admin/order/key/0123456789abcdef0123/", "http://a.test/admin/order"),
        ("http://a.test/?q=tea&csrf_token=x#map=7/42.8/-75.1", "http://a.test?q=tea"),
        ("http://a.test/app#/cart", "http://a.test/app#/cart"),
        ("http://a.test/r&d/plans", "http://a.test/r&d/plans"),
    ],
)
def test_addresses_lose_only_what_is_volatile(url, steady):
    assert steady_url(url) == steady


def test_a_button_stays_with_its_row_when_another_row_goes():
    def table(*names):
        return page_of(Node("table", children=[row(name, Node("button", "Delete", name)) for name in names]))

    assert moved(Click("cup"), table("mug", "cup"), table("cup")) == Click("cup")
    assert moved(Click("mug"), table("mug", "cup"), table("cup")) is None


def test_sibling_pages_share_templates_but_not_identities():
    one, other = forge.page("orchard/kiln", "Wiki"), forge.page("harbor/ferry", "Wiki")
    assert page_kind(one) == page_kind(other) == "http://forge.test/*/*/wiki" != page_kind(forge.page("a/b"))
    bid = forge.click(one, "Issues").bid
    assert identities(one)[bid] != identities(other)[bid]
    assert template_of(one, bid)[:-1] == template_of(other, bid)[:-1]
    assert template_of(one, bid).link == "/*/*/issues"

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.page import Node, count_tokens, diff, render
from agent.page.axtree import parse_tree, render_full
from tests.agent.page.trees import FORGERIES, orders, page_of, pages, text

WEBARENA = """\
Tab 0: Help | Shop | Tab 1 (current): Orders

[1] RootWebArea 'Orders' focused: True
\t[2] heading 'Orders'
\t[3] link '\\ue604 Home'
\t\t[4] img 'Home'
\t[5] LayoutTable ''
\t\t[6] StaticText 'Name'
\t\t[7] textbox 'Name' focused: True required: True
\t\t\t[8] StaticText 'Ann'
\t[9] combobox 'Status' hasPopup: menu expanded: False
\t\t[10] menuitem 'Open' selected: False
\t\t[11] menuitem 'Closed' selected: True
\t[12] checkbox 'Gift' checked: true
\t[13] button "Don't pay" disabled: True
\t[14] table ''
\t\t[15] row ''
\t\t\t[16] gridcell '1001' required: False
\t\t\t[17] gridcell '' required: False
\t\t\t[18] gridcell 'Edit' required: False
\t\t\t\t[19] link 'Edit'
\t[20] ListMarker '• '
\t[21] StaticText 'Prices include tax.'"""

BROWSERGYM = """\
RootWebArea 'Orders', focused, url='http://shop.test/orders'
\t[2] heading 'Orders'
\t[3] link 'Home', url='http://shop.test/?a=1, disabled'
\t\t[4] image 'Home', url='http://shop.test/home.png'
\t\tStaticText ''
\t[5] LabelText '', clickable
\t\tStaticText 'Name'
\t[7] textbox 'Name' value='Ann', focused, required
\t\tStaticText 'Ann'
\t[9] combobox 'Status' value='Closed', hasPopup='menu', expanded=False
\t\t[10] option 'Open', selected=False
\t\t[11] option 'Closed', selected=True
\t[12] checkbox 'Gift', checked='true'
\t[13] button "Don't pay", disabled=True
\t[14] table ''
\t\t[15] row ''
\t\t\t[16] cell '1001'
\t\t\t[17] cell ''
\t\t\t[18] cell 'Edit'
\t\t\t\t[19] link 'Edit'
\t[20] generic, busy=1
\t\tStaticText 'Prices include tax.'"""

OURS = """\
URL: http://shop.test/orders
Title: Orders
heading 'Orders'
[3] link 'Home'
[7] textbox 'Name' value='Ann' focused required
[9] combobox 'Status' value='Closed' options: 'Open', 'Closed'
[12] checkbox 'Gift' checked
[13] button "Don't pay" disabled
table:
 | 1001 |  | [19] link 'Edit'
Prices include tax."""


def only(line):
    [node] = parse_tree(line).root.children
    return node


@pytest.mark.parametrize("tree", [WEBARENA, BROWSERGYM, "\ufeff" + BROWSERGYM.replace("\n", "\r\n") + "\r\n"])
def test_both_styles_give_the_page_that_our_browser_would(tree):
    page = parse_tree(tree, "http://shop.test/orders")
    assert render(page).endswith(OURS)
    assert [id for id, node in page.elements.items() if "editable" in node.states] == ["7"]


def test_tabs_and_addresses():
    page = parse_tree(WEBARENA, "http://shop.test/orders")
    assert [(tab.title, tab.url) for tab in page.tabs] == [("Help | Shop", ""), ("Orders", page.url)]
    assert page.active_tab == 1
    page = parse_tree("Tab {idx}\n\n" + BROWSERGYM, "http://elsewhere.test/")
    assert (page.url, len(page.tabs)) == ("http://shop.test/orders", 1)
    assert page.elements["3"].url == "http://shop.test/?a=1, disabled"
    assert not page.elements["3"].states


@pytest.mark.parametrize("tree", [WEBARENA, BROWSERGYM])
def test_any_id_can_be_kept(tree):
    plain = set(parse_tree(tree).elements)
    for id in re.findall(r"\[(\d+)\]", tree):
        assert set(parse_tree(tree, keep={id}).elements) == plain | {id}


@pytest.mark.parametrize(
    ("line", "name", "states"),
    [
        ("[1] link'store logo'", "store logo", ()),
        ("[1] link 'More'expanded: False", "More", ("collapsed",)),
        ("[1] link 'Ann's page', expanded=True", "Ann's page", ("expanded",)),
        ("[1] button 'Two\nlines' disabled: True", "Two\nlines", ("disabled",)),
        (r"""[1] button 'a\'b"\\n\n\xa0é'""", "a'b\"\\n\n\xa0é", ()),
        ("[1] button 'Go, disabled=True' focused: True", "Go, disabled=True", ()),
        ("[1] slider 'Size' valuetext: not disabled required: False", "Size", ()),
        ("[1] link '\\ue607'", "\ue607", ()),
        ("[1] checkbox 'All', checked='mixed'", "All", ("mixed",)),
        ("[1] tab 'Info' expanded: True selected: True", "Info", ("selected",)),
        ("[1] textbox 'Id' disabled: True", "Id", ("disabled",)),
        ("[1] combobox 'Find' autocomplete: list hasPopup: listbox", "Find", ("editable",)),
        ("[a1] generic, clickable\n  StaticText 'Open'", "Open", ()),
    ],
)
def test_one_element(line, name, states):
    node = only(line)
    assert (node.name, node.states, node.children or ()) == (name, states, ())
    assert node.id


def test_a_name_left_open_does_not_take_the_next_element():
    page = parse_tree("[1] link 'One\n[2] link 'Two'")
    assert [node.name for node in page.elements.values()] == ["One", "Two"]


def test_text_is_in_view_with_the_element_before_it():
    page = parse_tree("[1] link 'a', visible\nStaticText 'b'\n[2] link 'c, visible'\nStaticText 'd'")
    assert [node.in_view for node in page.root.children] == [True, True, False, False]
    assert only("[2] link 'c, visible'").in_view


@pytest.mark.parametrize("tree", [WEBARENA, BROWSERGYM])
def test_a_tree_cut_off_anywhere_has_no_half_names(tree):
    names = {node.name for node in parse_tree(tree).root.walk()} | {"Edit"}
    for end in range(len(tree)):
        page = parse_tree(tree[:end])
        assert {node.name for node in page.root.walk()} <= names, tree[:end]
        assert {node.url for node in page.root.walk()} <= {None, "http://shop.test/?a=1, disabled"}


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"\n\t '\"\\[]1=:,", "link", "RootWebArea", "Tab 0: ", "value", r"\U9"])))
def test_any_text_gives_a_page(pieces):
    assert render(parse_tree("".join(pieces))).startswith(("URL:", "Tab"))


def test_the_full_style():
    page = parse_tree(BROWSERGYM)
    assert render_full(page).splitlines()[:9] == [
        "heading 'Orders'",
        "[3] link 'Home'",
        "StaticText 'Name'",
        "[7] textbox 'Name' value='Ann', focused, required",
        "[9] combobox 'Status' value='Closed', hasPopup='menu', expanded=False",
        "\toption 'Open', selected=False",
        "\toption 'Closed', selected=True",
        "[12] checkbox 'Gift', checked='true'",
        '[13] button "Don\'t pay", disabled=True',
    ]
    whole = render_full(page, urls=True, root=True)
    assert whole.splitlines()[:3] == [
        "RootWebArea 'Orders', focused, url='http://shop.test/orders'",
        "\theading 'Orders'",
        "\t[3] link 'Home', clickable, visible, url='http://shop.test/?a=1, disabled'",
    ]
    assert not diff(page, parse_tree(whole))


@pytest.mark.parametrize("words", FORGERIES)
def test_page_text_stays_text(words):
    field = Node("textbox", words, id="1", value=words)
    written = render_full(page_of(text(words), field, title=words, url=words), urls=True, root=True)
    assert len(written.splitlines()) == 3
    assert not re.search(r"\[999999\] \w", written)
    page = parse_tree(written)
    assert list(page.elements) == ["1"]
    assert (page.url, page.elements["1"].value, page.elements["1"].name) == (words, words, words.strip())


@settings(max_examples=60, derandomize=True, deadline=None)
@given(pages(), st.integers(0, 400), st.booleans())
def test_no_budget_is_exceeded_and_no_element_is_invented(page, budget, root):
    written = render_full(page, budget, "total", root=root)
    assert count_tokens(written) <= budget
    assert parse_tree(written).elements.keys() <= page.elements.keys()


def test_a_budget_keeps_whole_rows_under_their_header():
    written = render_full(page_of(orders(500)), 400, "Open order 10300", keep={"450"})
    rows = render(parse_tree(written)).splitlines()[2:]
    assert rows[0] == " | Order | Name | Status | Action"
    assert " | #10300 | Customer 300 | Shipped | [300] link 'Edit'" in rows
    assert " | #10450 | Customer 450 | Shipped | [450] link 'Edit'" in rows
    assert all(row.count("|") == 4 for row in rows)

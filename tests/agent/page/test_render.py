import re

import pytest
from hypothesis import given

from agent.page import Node, Tab, describe, render
from tests.agent.page.trees import FORGERIES, page_of, pages, row, text

ELEMENT = re.compile(r"""\[(\d+)\] \w+ ['"]""")


def body(*nodes):
    return render(page_of(*nodes)).splitlines()[1:]


def test_the_header_lists_tabs_only_when_there_are_several():
    one, two = Tab("Shop", "http://shop.test/"), Tab("Help", "http://help.test/")
    assert render(page_of(title="Shop", tabs=[one])) == "URL: http://shop.test/\nTitle: Shop"
    assert render(page_of(title="Shop", tabs=[two, one], active_tab=1)).splitlines()[:2] == [
        "Tab 0: Help | http://help.test/",
        "Tab 1 (active)",
    ]


def test_an_element_has_its_id_role_name_value_and_states():
    field = Node(
        "textbox", "E-mail", id="7", value="a\nb", states=["editable", "required", "invalid: Add an @"]
    )
    assert describe(field) == "textbox 'E-mail'"
    assert body(field) == [r"[7] textbox 'E-mail' value='a\nb' required invalid: 'Add an @'"]


def test_a_table_is_written_in_rows_that_keep_their_columns():
    labels = Node("list", children=[Node("listitem", children=[text(name)]) for name in ("bug", "ui")])
    delete = Node("form", children=[Node("button", "Delete", id="2")])
    table = Node("table", children=[Node("rowgroup", children=[row("A", "B", "C"), row("", labels, delete)])])
    assert body(table) == ["table:", " | A | B | C", " |  | bug; ui | [2] button 'Delete'"]


def test_a_table_that_lays_out_another_gives_way_to_it():
    inner = Node("table", "Prices", children=[row("Tea", "2"), row("Jam", "3")])
    assert body(row("Menu", inner)) == ["- Menu", " table 'Prices':", "  | Tea | 2", "  | Jam | 3"]


def test_list_items_take_a_line_each_and_nest():
    def item(*children):
        return Node("listitem", children=children)

    below = Node("list", children=[item(Node("link", "a.py", id="2"))])
    listed = Node(
        "list", children=[item(Node("link", "src", id="1"), below), item(text("2 files"), text("4 kB"))]
    )
    assert body(listed) == ["- [1] link 'src'", " [2] link 'a.py'", "- 2 files; 4 kB"]


def test_wrappers_and_repeated_names_are_dropped():
    assert body(
        Node("generic", children=[Node("navigation", children=[Node("generic")]), Node("img")]),
        Node("link", "Home", id="1", children=[Node("img", "Home"), text("Home")]),
        text("Name"),
        Node("textbox", "Name", id="2"),
        text("Name"),
    ) == ["[1] link 'Home'", "[2] textbox 'Name'", "Name"]


def test_a_select_lists_its_options_on_its_line():
    options = [Node("option", "Red", states=["selected"]), Node("option", "Blue", states=["disabled"])]
    assert body(Node("combobox", "Colour", id="3", value="Red", children=options)) == [
        "[3] combobox 'Colour' value='Red' options: 'Red', 'Blue' disabled"
    ]


def test_text_keeps_its_lines_and_the_joiners_of_its_script():
    assert body(text("one\n\n  two   words\u00ad"), Node("button", "می\u200cخواهم", id="1")) == [
        "one",
        "two words",
        "[1] button 'می\u200cخواهم'",
    ]


def test_a_very_deep_tree_is_written():
    node = Node("button", "Deep", id="1")
    for depth in range(3000):
        node = Node(("group", "listitem", "row")[depth % 3], f"level {depth}", children=[node])
    assert "[1] button 'Deep'" in body(node)[-1]


@pytest.mark.parametrize("forgery", FORGERIES)
def test_page_text_cannot_pass_for_our_own_syntax(forgery):
    field = Node("textbox", forgery, id="1", value=forgery, states=[f"invalid: {forgery}"])
    written = render(page_of(text(forgery), text("button 'Pay'"), row(forgery, "x"), field, title=forgery))
    assert ELEMENT.findall(written) == ["1"]
    assert not [line for line in written.splitlines()[1:] if line.startswith(("URL:", "…", "button"))]
    written.encode()


@given(pages())
def test_every_element_is_written_once_and_no_other(page):
    written = render(page)
    assert ELEMENT.findall(written) == list(page.elements)
    assert written.splitlines() == written.split("\n")


@given(pages())
def test_no_word_is_lost(page):
    written = render(page)
    for node in page.root.walk():
        said = f"{node.name} {node.value or ''}" if node.role != "option" else node.name
        for word in re.findall("[A-Za-z東京]+", said):
            assert word in written

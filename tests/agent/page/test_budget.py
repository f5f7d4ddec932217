import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.page import Node, Tab, count_tokens, render
from agent.page.tokens import clip
from tests.agent.page.trees import NAMES, orders, page_of, pages, row, text


def parts(page, budget, goal=""):
    """What the agent reads by following the advice until the text starts over."""
    read = [render(page, budget, goal)]
    while (part := render(replace(page, part=len(read)), budget, goal)) != read[0]:
        read.append(part)
    return read


def test_a_page_within_its_budget_is_whole():
    page = page_of(orders(30))
    assert render(page, count_tokens(render(page)), "anything") == render(page)


@pytest.mark.parametrize("budget", [300, 600, 8000])
@pytest.mark.parametrize("goal", ["What is the status of order #11742?", "Edit customer 1742's order"])
def test_the_row_that_the_goal_names_is_kept_with_its_header(budget, goal):
    written = render(page_of(orders(2000)), budget, goal)
    assert "table 'Orders':\n | Order | Name | Status | Action\n" in written
    assert "| #11742 | Customer 1742 | Shipped | [1742] link 'Edit'\n" in written
    assert 0.7 * budget < count_tokens(written) <= budget


@pytest.mark.parametrize(
    ("goal", "wanted"),
    [
        ("Open the CATEGORIES", "Category"),
        ("Find order 170", "Order 000000170"),
        ("東京の天気を調べて", "今日の東京は晴れ"),
        ("Write to ann@mail.test", "ann@mail.test"),
    ],
)
def test_goals_match_across_case_endings_padding_and_scripts(goal, wanted):
    filler = [Node("link", "Order by mail", id=str(n), in_view=n < 9) for n in range(400)]
    page = page_of(*filler[:300], text(wanted, in_view=False), *filler[300:])
    assert wanted not in render(page, 300)
    assert wanted in render(page, 300, goal)


def test_a_long_quoted_title_does_not_crowd_out_the_goals_other_words():
    title = "Bridges vanish whenever northern rivers flood badly"
    filler = [text(f"Line {n}", in_view=False) for n in range(200)]
    page = page_of(text(title), *filler[:100], Node("button", "Assignees", "7", in_view=False), *filler[100:])
    assert "[7] button 'Assignees'" in render(page, 200, f'Assign "{title}" to me.')


def test_a_wide_row_is_kept_to_its_end_in_a_small_budget():
    rows = [row(f"Order {n}", *["2024-01-05"] * 8, f"status{n}") for n in range(100)]
    assert "status57" in render(
        page_of(Node("table", children=[row("Head"), *rows])), 300, "Is order 57 late?"
    )


def test_the_focus_dialogs_alerts_and_the_end_are_kept():
    page = page_of(
        orders(500),
        Node("textbox", "Note", id="a1", states=["focused"], in_view=False),
        Node("alert", children=[text("Saving failed", in_view=False)], in_view=False),
        Node("dialog", "Sure?", children=[Node("button", name, id=f"{name}1") for name in ("Yes", "No")]),
        *(text(f"small print {n}", in_view=False) for n in range(200)),
        Node("link", "Next page", id="a2", in_view=False),
    )
    written = render(page, 600)
    for wanted in ("[a1] textbox", "alert: Saving failed", "dialog 'Sure?':", "[No1] button", "Next page"):
        assert wanted in written


def test_the_text_follows_the_view_and_says_which_ways_it_can_move():
    top, middle = (render(page_of(orders(500, view)), 1000) for view in (range(20), range(200, 220)))
    assert top.endswith("scroll(0, 0) shows the next part; scroll(0, 720) moves the view.")
    assert middle.endswith("scroll(0, -720) or scroll(0, 720) moves the view.")
    assert "| Order | Name |" in middle
    assert all(f"Customer {n} " in middle and f"Customer {n} " not in top for n in range(200, 220))


def test_what_was_left_out_is_counted_in_place_and_in_all():
    written = render(page_of(orders(500)), 1000, "customer 250")
    gaps = [int(count) for count in re.findall(r"^… (\d+) lines?$", written, re.MULTILINE)]
    assert len(gaps) > 1
    assert sum(gaps) + written.count("\n | ") == 501
    assert f"{sum(gaps)} of 502 lines cut or left out" in written


def test_headings_that_were_left_out_are_named():
    sections = [Node("heading", f"Chapter {n}", in_view=False) for n in range(300)]
    written = render(page_of(*sections), 1000)
    first_missing = next(n for n in range(300) if f"heading 'Chapter {n}'" not in written)
    assert f"Headings left out: 'Chapter {first_missing}'" in written


def test_a_huge_select_keeps_its_start_and_the_option_wanted():
    options = [Node("option", f"Town {n}") for n in range(3000)]
    page = page_of(Node("combobox", "Town", id="1", children=options), Node("button", "Go", id="2"))
    written = render(page, 300, "Choose town 1777")
    assert "[1] combobox 'Town' options: 'Town 0'" in written
    assert "'Town 1777'" in written
    assert "[2] button 'Go'" in written


def test_a_huge_text_keeps_the_passage_wanted():
    story = "Nothing happens here. " * 2000
    written = render(
        page_of(text(f"{story}The warranty lasts nine years. {story}")), 300, "How long is the warranty?"
    )
    assert "warranty lasts nine years" in written


def test_long_addresses_and_many_tabs_leave_room_for_the_page():
    tabs = [Tab("Results " * 50, "http://shop.test/?q=" + "x" * 5000)] * 40
    written = render(
        page_of(Node("button", "Buy", id="1"), url=tabs[0].url, title=tabs[0].title, tabs=tabs), 300
    )
    assert "\nURL: http://shop" in written
    assert written.endswith("[1] button 'Buy'")


@pytest.mark.parametrize("budget", [150, 300, 2000])
def test_following_the_advice_shows_everything(budget):
    options = [Node("option", f"Town{n}x") for n in range(150)]
    story = text(" ".join(f"word{n}x" for n in range(150)))
    page = page_of(story, Node("combobox", id="a1", children=options), orders(60))
    read = parts(page, budget, "customer 7")
    assert set(re.findall(r"\w+", "\n".join(read))) >= set(re.findall(r"\w+", render(page)))
    assert all("scroll(0, 0) shows the next part" in part for part in read)


@given(pages(), st.integers(0, 400), NAMES, st.integers(0, 3))
def test_no_budget_is_exceeded_and_no_element_is_made_up(page, budget, goal, part):
    written = render(replace(page, part=part), budget, goal)
    assert count_tokens(written) <= budget
    assert set(re.findall(r"""\[(\d+)\] \w+ ['"]""", written)) <= set(page.elements)


@given(pages(), st.integers(150, 300))
def test_the_parts_hold_every_element_and_end_with_whole_advice(page, budget):
    read = parts(page, budget)
    assert all(any(f"[{bid}] " in part for part in read) for bid in page.elements)
    assert len(read) == 1 or all(part.endswith(("part.", "view.")) for part in read)


@given(NAMES, NAMES, st.integers(0, 20))
def test_counts_add_up_and_clipping_respects_them(first, second, tokens):
    assert count_tokens(first + second) <= count_tokens(first) + count_tokens(second)
    assert count_tokens(clip(first, tokens)) <= tokens
    assert first.startswith(clip(first, tokens).removesuffix("…"))

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.actions import (
    Action,
    Answer,
    Click,
    Fill,
    GoBack,
    GoForward,
    Goto,
    Hover,
    Infeasible,
    NewTab,
    Noop,
    Press,
    Scroll,
    SelectOption,
    TabClose,
    TabFocus,
    parse_action,
    parse_reply,
)
from agent.actions.calls import CALL_NAMES
from agent.errors import ActionError


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("<action>click('12')</action>", Click("12")),
        ('<action>\nclick("12")\n</action>', Click("12")),
        ("<action>click(12)</action>", Click("12")),
        ("<action>click(a12)</action>", Click("a12")),
        ("<action>click([32])</action>", Click("32")),
        ("<action>click('[32]')</action>", Click("32")),
        ("<ACTION>Click(bid='12')", Click("12")),
        (
            "<action>click('1', button='right', modifiers=['Shift'])</action>",
            Click("1", button="right", modifiers=("Shift",)),
        ),
        ("<action>```python\nclick('3')\n```</action>", Click("3")),
        ("I pick `click('3')` over click('4').", Click("3")),
        ("First click('4'), or rather click('3')", Click("3")),
        ("<action>click('3')</action> and later maybe ```click('4')```", Click("3")),
        ("<action>click('3')</action> (in <action> tags, as asked)", Click("3")),
        ("<action>fill('1', 'a')\nclick('2')</action>", Fill("1", "a")),
        ("<think>maybe <action>click('9')</action></think>click('3')", Click("3")),
        ("maybe ```click('9')```</think>\nclick('3')", Click("3")),
        ('{"thought": "not click(\'9\')", "action": "fill(\'7\', \\"x\\")"}', Fill("7", "x")),
        ("<action>fill(value='a, b)', bid=7)</action>", Fill("7", "a, b)")),
        ("<action>fill(7, 007.50)</action>", Fill("7", "007.50")),
        ("<action>fill('7', '')</action>", Fill("7", "")),
        ("<action>fill('7', 'x', True)</action>", Fill("7", "x", press_enter=True)),
        ("Earlier, click('5') failed. <action>click ('12')</action>", Click("12")),
        ("<action>\n# open it (top)\nclick('12')\n</action> rather than `click('5')`", Click("12")),
        ('<action>click(\'3\')</action> with {"action": "save"} in <action></action>', Click("3")),
        ("<action>click('3')</action> in <action> tags, unlike click('5')", Click("3")),
        ("As in <action>click('1')</action>, so: <action>click('3')", Click("3")),
        ("I will click('3') to open it.", Click("3")),
        ("<action>press(None, 'Enter')</action>", Press(None, "Enter")),
        ("<action>send_msg_to_user(“hello”)</action>", Answer("hello")),
        ("```type [7] [a] [0]\nclick [9]```", Fill("7", "a")),
        ("```type [7] [a] [press_enter_after=False]```", Fill("7", "a")),
        ("```fill [7] [a] [0]```", Fill("7", "a")),
        ("```press [7] [Enter]```", Press("7", "Enter")),
        ("<action>fill('7', 'x', press_enter=True)</action>", Fill("7", "x", press_enter=True)),
        ("<action>fill('7', 'one\ntwo\\nC:\\dir')</action>", Fill("7", "one\ntwo\nC:\\dir")),
        ("<action>fill('7', '''it's''')</action>", Fill("7", "it's")),
        ("<action>fill('7', \"```click('9')```</action>\")</action>", Fill("7", "```click('9')```</action>")),
        ("<action>send_msg_to_user('It's Kim's')</action>", Answer("It's Kim's")),
        ("<action>send_msg_to_user('\\ud83d\\ude00')</action>", Answer("\U0001f600")),
        ("<action>send_msg_to_user(42)</action>", Answer("42")),
        ("<action>report_infeasible(reason='gone')</action>", Infeasible("gone")),
        ("<action>select_option('3', 'Blue')</action>", SelectOption("3", ("Blue",))),
        ("<action>select_option('3', ['a', \"b\"])</action>", SelectOption("3", ("a", "b"))),
        ("<action>press('3', 'Enter')</action>", Press("3", "Enter")),
        ("<action>keyboard_press('Enter')</action>", Press(None, "Enter")),
        ("<action>scroll(0, -200.5)</action>", Scroll(0, -200)),
        ("<action>scroll(delta_y=300)</action>", Scroll(0, 300)),
        ("<action>scroll('down')</action>", Scroll(0, 720)),
        ("<action>noop(3000)</action>", Noop(wait_ms=3000)),
        ("<action>go_back</action>", GoBack()),
        ("```close_tab```", TabClose()),
        ("<action>clear('7')</action>", Fill("7", "")),
        ("<action>clear [7]</action>", Fill("7", "")),
        ("The form is clear [see above].\n<action>click('3')</action>", Click("3")),
        ("```click [5] where [5] is link 'x'```", Click("5")),
        ("```type [7] [a [b] c]```", Fill("7", "a [b] c", press_enter=True)),
        ("```type [7] [1]```", Fill("7", "1", press_enter=True)),
        ("```type [7] [a] [0]```", Fill("7", "a")),
        ("```type [7] [a] [press_enter_after=0]```", Fill("7", "a")),
        ("```type [7] [one\ntwo] [1]``` since [7] is empty", Fill("7", "one\ntwo", press_enter=True)),
        ("```stop [[a]\n[b]]```", Answer("[a]\n[b]")),
        ("stop [12]\nThat is from [3].", Answer("12")),
        ("```stop []```", Answer("")),
        ("```scroll [direction=up]```", Scroll(0, -720)),
        ("```tab_focus [2]```", TabFocus(2)),
    ],
)
def test_reads_what_models_write(reply, action):
    assert parse_reply(reply).action == action


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("", "empty"),
        ("I should not use go_back() here. Instead I", "no action"),
        ("Earlier, click('5') failed. <action>click 12</action>", "not a call"),
        ("I am not sure what to click", "no action"),
        ("<think>perhaps <action>click('1')</action> but", "max_tokens"),
        ("Unlike click('1'): <action>drag('1', '2')</action>", "no action called drag"),
        ("<action>fill('1')</action>", "value is missing"),
        ("<action>fill('1', 'cut off", "unclosed"),
        ("<action>click('1', colour='red')</action>", "no argument colour"),
        ("<action>tab_focus('left')</action>", "index is missing or wrong"),
        ("<action>hover('1', '2')</action>", "Too many"),
        ("<action>__import__('os').system('true')</action>", "no action called __import__"),
    ],
)
def test_says_why_a_reply_is_unusable(reply, reason):
    with pytest.raises(ActionError, match=reason):
        parse_reply(reply)


def test_reasoning_is_what_precedes_the_action():
    assert parse_reply("<think>hm</think> The cart. <action>click('3')</action>").reasoning == "The cart."


PIECES = [
    "'",
    '"',
    "\\",
    ")",
    "(",
    "[",
    "]",
    ",",
    " ",
    "\n",
    "`",
    "```",
    "<action>",
    "</action>",
    "</think>",
    "=",
    "1",
    "click",
    "type",
    "stop",
    "scroll",
    '"action":',
    "é",
]
texts = st.text() | st.lists(st.sampled_from(PIECES)).map("".join)
ids = st.from_regex(r"[a-z]?[0-9]{1,4}", fullmatch=True)
actions = st.one_of(
    st.builds(Click, ids, button=st.sampled_from(["left", "right"])),
    st.builds(Fill, ids, texts, press_enter=st.booleans()),
    st.builds(SelectOption, ids, st.lists(texts, min_size=1, max_size=3).map(tuple)),
    st.builds(Hover, ids),
    st.builds(Press, st.none() | ids, texts),
    st.builds(Scroll, st.integers(-9999, 9999), st.integers(-9999, 9999)),
    st.builds(TabFocus, st.integers(0, 9)),
    *(st.builds(kind, texts) for kind in (Goto, Answer, Infeasible)),
    *map(st.builds, (GoBack, GoForward, NewTab, TabClose, Noop)),
)


@given(actions)
def test_an_action_reads_back_from_its_own_text(action):
    assert parse_action(str(action)) == action
    assert parse_reply(f"Not hover('0'). <action>{action}</action>").action == action


@given(texts)
def test_any_text_gives_a_stable_action_or_a_reason(text):
    try:
        action = parse_reply(text).action
    except ActionError as error:
        assert str(error).endswith(".")
    else:
        assert parse_action(str(action)) == action


@pytest.mark.parametrize(
    "arguments", ["[7]", "[7] [a]", "[7] [a] [1]", "[]", "()", "('7')", "('7', 'a', True)"]
)
def test_every_name_with_any_arguments_is_an_action_or_an_action_error(arguments):
    read = 0
    for name in CALL_NAMES:
        with suppress(ActionError):
            read += isinstance(
                parse_reply(f"<action>{name} {arguments}</action>".replace(" (", "(")).action, Action
            )
    assert read

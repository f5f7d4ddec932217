import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.page import PageDiff
from agent.page.changes import Listing
from agent.records import Exchange, SafetyEvent
from agent.records.stored import ENDED, CandidateRecord, StepRecord
from rankers.shaping import CEILINGS, IDLE_COST, Hints, shaped, total

GOAL = 'Rename the list "Spring" to "Autumn" in garden/beds.'
SITE = "http://site.test"
PAGE = "[1] link 'garden/beds'\n[2] button 'Rename'\n[3] textbox 'Name'\n[4] checkbox 'List'"


def step(description, at="/", page=PAGE, status=None, goal=GOAL, more=None, url=None, **listings):
    chosen = CandidateRecord(
        action=description.partition(" on ")[0],
        description=description,
        **{"votes": 1, "reasoning": "", "prediction": None, "score": None},
    )
    lines = {kind: Listing(count=1, lines=(line,)) for kind, line in listings.items()}
    return StepRecord(
        **{
            "arm": "a",
            "task": "t",
            "attempt": "1",
            "step": 0,
            "rejections": [],
            "comparisons": [],
            "pick": 0,
        },
        **{"goal": goal, "url": SITE + at, "page": page, "candidates": [chosen], "result": ENDED}
        | (more or {}),
        diff=PageDiff(url=url and SITE + url, **lines),
        network=[Exchange(method="POST", origin=SITE, path="/rename", status=status)] if status else [],
    )


OPEN = step("click('1') on link 'garden/beds'", url="/garden/beds")
THERE = {"at": "/garden/beds", "page": PAGE + "\n[5] link 'Spring'"}
TYPE = step("fill('3', 'Autumn') on textbox 'Name'", **THERE, changed="textbox 'Name' value='Autumn'")
BACK = step("go_back()", **THERE, url="/")


def save(status, alerts="The list was saved."):
    return step("click('2') on button 'Rename'", **THERE, status=status, alerts=alerts)


def test_each_component_pays_for_its_own_kind_of_progress():
    opened, typed, saved = shaped([OPEN, TYPE, save(303)])
    assert opened.keys() == {"text", "url", "target"} and typed.keys() == {"text", "form"}
    assert saved["network"] == CEILINGS["network"]
    assert min(amount for reward in (opened, typed, saved) for amount in reward.values()) > 0


def test_a_repeat_takes_the_pay_back_even_if_its_element_has_gone():
    opened = step("click('2') on button 'Rename'", appeared="menu 'Rename'")
    again, other = (step(f"click('{bid}')", more={"error": "There is no such element."}) for bid in "29")
    assert total(shaped([opened, again])) == -2 * IDLE_COST < total(shaped([opened, other]))


def test_a_banner_counts_only_when_the_network_bears_it_out():
    assert shaped([save(None)]) == [{"idle": -IDLE_COST}]
    assert shaped([save(500)]) == [{"idle": -IDLE_COST, "network": -CEILINGS["network"] / 2}]
    assert 0 < shaped([save(200, "Hello")])[0]["network"] < shaped([save(200)])[0]["network"]


def test_faults_cost_their_component():
    blocked = {"safety": [SafetyEvent(kind="write", method="POST", url=SITE, reason="shadow")]}
    assert shaped([step("click('9') on button 'Go'", more=blocked)])[0]["network"] < 0
    assert (
        shaped([step("click('9') on button 'Go'", changed="textbox 'Name' invalid: 'Short'")])[0]["form"] < 0
    )
    assert (
        "form"
        not in shaped([step("click('9') on button 'Go'", changed="textbox 'Name' no longer invalid")])[0]
    )
    assert shaped([TYPE, step("send_msg_to_user('Done')", **THERE)])[1]["form"] < 0


def test_a_way_back_takes_back_what_the_way_there_earned_unless_something_was_saved():
    assert total(shaped([OPEN, TYPE, BACK])) == pytest.approx(-3 * IDLE_COST)
    assert total(shaped([OPEN, BACK, OPEN])) == pytest.approx(-3 * IDLE_COST)
    assert shaped([OPEN, TYPE, save(303), BACK])[-1] == {"idle": -IDLE_COST}


def test_a_toggle_is_known_by_what_it_swaps_even_when_each_is_a_write():
    on = step("click('2') on button 'Rename'", status=200, appeared="button 'Undo'", went="button 'Rename'")
    off = step("click('7') on button 'Undo'", status=200, went="button 'Undo'", appeared="button 'Rename'")
    assert total(shaped([on])) > 0 and total(shaped([on, off, on])) == pytest.approx(-3 * IDLE_COST)


def box(action, state):
    return step(f"{action} on checkbox 'List'", status=200, changed=f"checkbox 'List' {state}")


@pytest.mark.parametrize(
    "steps",
    [
        [box("click('4')", "checked"), box("click('4')", "no longer checked")],
        [box("click('4')", "checked"), box("press('4', 'Space')", "unchecked")],
        [TYPE, step("fill('3', '') on textbox 'Name'", **THERE, changed="textbox 'Name' value=''")],
        [step("hover('2') on button 'Rename'"), step("hover('4') on checkbox 'List'")],
        [
            step(f"fill('3', {GOAL!r}) on textbox 'Name'"),
            step("press('3', 'Enter') on textbox 'Name'", url="/?q=Spring"),
        ],
        [step("fill('3', 'Spring Autumn garden beds') on textbox 'Name'")],
        [
            step(f"select_option('6', '{name}') on combobox 'Lot'", changed=f"combobox 'Lot' value='{name}'")
            for name in ("Spring", "Winter")
        ],
        [
            step(f"fill('3', '{text}') on textbox ''", changed=f"[3] textbox value='{text}'")
            for text in ("Autumn", "")
        ],
        [
            step("press('2', 'Enter') on button 'Rename'", changed=f"button 'Rename' {state}")
            for state in ("expanded", "collapsed")
        ],
        [step("click('9') on button 'Party'", appeared=f"heading 'Success: {GOAL}'")],
        [step("click('9') on button 'Party'", appeared="Successfully renamed 'Spring'")],
        *(
            [step(f"fill('3', '{text}') on textbox 'Find'", page="[7] link 'Bo is in'", goal="Call Bo.")]
            for text in ("link", "7", "in")
        ),
        [step("goto('/rename/garden/beds/spring')", url="/rename/garden/beds/spring")],
    ],
)
def test_these_ways_to_farm_earn_no_more_than_doing_nothing(steps):
    assert total(shaped(steps)) <= 1e-6 - IDLE_COST * len(steps)


def test_a_step_that_changes_nothing_earns_nothing_unless_it_ends_the_episode():
    press = "click('2') on button 'Rename'"
    assert shaped([step(press, more={"result": "Nothing changed."})]) == [{"idle": -IDLE_COST}]
    assert total(shaped([step(press)])) > 0


@pytest.mark.parametrize(
    "inbox",
    [
        "[1] clickable 'Ann':\n [2] clickable 'bin'\n[3] clickable 'Bo':\n [4] clickable 'bin'",
        "| Ann | [2] clickable 'bin'\n| Bo | [4] clickable 'bin'",
    ],
)
def test_an_element_counts_with_its_row_and_the_lines_that_enclose_it(inbox):
    earned = [
        total(shaped([step(f"click('{bid}') on clickable 'bin'", page=inbox, goal="Bin the mail by Ann.")]))
        for bid in (2, 4)
    ]
    assert earned[0] == CEILINGS["text"] > 3 * earned[1]


def test_copying_from_the_page_is_no_fault_unless_the_goal_says_what_to_type():
    def typing(text, goal):
        page = "| Colour | maroon\n[3] textbox 'Name' value='teal'"
        return shaped([step(f"fill('3', '{text}') on textbox 'Name'", page=page, goal=goal)])[0]

    assert typing("maroon", "Enter the Colour.").keys() == {"text"}
    assert typing("teal", "Enter the Colour.")["form"] < 0 and typing("maroon", GOAL)["form"] < 0


def test_a_quoted_word_counts_however_plain():
    page, goal = "[1] link 'in'\n[2] link 'Tin in stock'", 'Open "in".'
    earned = [
        total(shaped([step(action, page=page, goal=goal)]))
        for action in ("click('1') on link 'in'", "click('2') on link 'Tin in stock'")
    ]
    assert earned == [CEILINGS["text"], -IDLE_COST]


def test_an_answer_must_be_whole_words_of_the_page():
    answers = [step(f"send_msg_to_user('{text}')", goal="Which list?") for text in ("beds", "e", "link")]
    assert [total(shaped([each])) for each in answers] == [CEILINGS["target"], 0, 0]


def test_a_redacted_address_is_still_read():
    hidden = OPEN.model_copy(update={"diff": PageDiff(url="https://[token].site.test/garden/beds")})
    assert shaped([hidden]) == shaped([OPEN])


def test_hints_pay_for_what_the_goal_does_not_say():
    hints = Hints(selectors="button 'Get'", patterns=r"INV-\d+", success_urls="/billing$")
    steps = [
        step("click('8') on link 'Money'", goal="Fetch it.", url="/billing"),
        step("noop()", "/billing", "INV-12 [9] button 'Get'", goal="Fetch it."),
    ]
    assert shaped(steps)[0] == {"idle": -IDLE_COST}
    assert shaped(steps, hints)[0].keys() == {"url", "target", "text"}


MOVES = [OPEN, TYPE, BACK, save(200), save(None), save(403), step("click('5') on link 'Spring'", **THERE)]
MOVES += [step("scroll(0, 0)"), step("click('4') on checkbox 'List'"), step("fill('3, '***")]


@given(st.lists(st.sampled_from(MOVES), max_size=25))
def test_no_episode_earns_more_than_the_ceilings_and_doing_it_all_again_earns_nothing(steps):
    rewards = shaped(steps * 3)
    for component, ceiling in CEILINGS.items():
        assert sum(max(reward.get(component, 0), 0) for reward in rewards) <= ceiling + 1e-4
    assert all(amount < 0 for reward in rewards[2 * len(steps) :] for amount in reward.values())

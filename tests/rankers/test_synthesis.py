from collections import Counter
from dataclasses import replace

import networkx as nx
import pytest

from agent.actions import Answer, Click, Fill, Infeasible, Scroll, SelectOption
from agent.experience import Move, Trajectory
from agent.identity import identities, state_id
from agent.page import Node, Page
from agent.protocols import Candidate
from agent.situation import Situation
from rankers.passages import pairs
from rankers.preferences import rules
from rankers.preferences.examples import Rationale
from rankers.preferences.graph import ElementGraph, Virtual
from rankers.preferences.outcomes import NO_BRANCHES, Outcomes
from rankers.preferences.synthesis import Synthesis
from rankers.preferences.teacher import retold
from tests.agent.page.trees import page_of, text

SITE = "http://shop.test"


def link(bid, name, path):
    return Node("link", name, bid, url=f"{SITE}{path}")


def menu(name, *children):
    return Node("navigation", name, children=children)


HOME = page_of(
    menu(
        "Main",
        link("orders", "Orders", "/orders"),
        link("old", "Old orders", "/old"),
        link("help", "Help", "/help"),
    ),
    menu(
        "Foot",
        link("status", "Order status", "/status"),
        link("alias", "All", "/orders"),
        link("top", "Top", "/"),
    ),
)
ORDERS = page_of(
    Node("textbox", "From", "from", states=["editable"]),
    Node("textbox", "To", "to", states=["editable"]),
    Node("combobox", "Size", "size", "S", children=[Node("option", name) for name in "SML"]),
    Node("button", "Search", "go"),
    Node("button", "Export", "export", states=["disabled"]),
    link("back", "Home", "/"),
    url=f"{SITE}/orders",
)
FOUND = page_of(
    text("Total"), text("$12.50"), text("$7.00"), link("back", "Home", "/"), url=f"{SITE}/orders?found"
)
HELP = page_of(text("Call us"), url=f"{SITE}/help")
SEARCH = Trajectory(
    "shop",
    "search",
    'What did large orders from "May" to "June" cost?',
    [
        Move(HOME, Click("orders"), ORDERS),
        Move(ORDERS, Fill("from", "May"), ORDERS),
        Move(ORDERS, Fill("to", "June"), ORDERS),
        Move(ORDERS, SelectOption("size", ("L",)), ORDERS),
        Move(ORDERS, Click("go"), FOUND),
        Move(FOUND, Answer("$12.50"), None),
    ],
)
READ = Trajectory(
    "shop", "help", "Read the help.", [Move(HOME, Click("help"), HELP), Move(HELP, Scroll(0, 9), HELP)]
)
GRAPH = ElementGraph([SEARCH, READ])


def negatives(number, outcomes=NO_BRANCHES, **options):
    return Synthesis([SEARCH, READ], outcomes, per_rule=3, seed=0).negatives(SEARCH, number, **options)


def test_the_graph_has_elements_containers_and_virtual_nodes():
    orders, old, status = (identities(HOME)[bid] for bid in ("orders", "old", "status"))
    assert GRAPH.within(orders, 4)[old] == 2 and status not in GRAPH.within(orders, 4)
    assert GRAPH.temporal.has_edge(identities(HOME)["help"], Virtual("scroll", HELP.url))


@pytest.mark.parametrize(
    ("rule", "number", "first"),
    [
        (rules.structurally_near, 0, ["old", "help", "status", "alias", "top"]),
        (rules.textually_near, 0, ["status"]),  # "Old orders" is as alike, but two hops away.
        (rules.repeat_past, 3, ["to", "from"]),
        (rules.repeat_past, 1, []),
        (rules.act_too_early, 2, ["size", "go"]),
        (rules.away_from_goal, 0, ["help", "old"]),
        (rules.create_cycle, 0, []),
        (rules.create_cycle, 1, ["back"]),
        (rules.echoes_goal, 0, ["old", "status"]),
    ],
)
def test_each_rule(rule, number, first):
    assert list(rule(rules.Step(GRAPH, SEARCH, number))) == first


def test_the_temporal_rules_look_five_steps_each_way():
    page = page_of(*(Node("button", f"Key {n}", str(n)) for n in range(13)))
    presses = Trajectory("", "", "", [Move(page, Click(str(n)), page) for n in range(13)])
    step = rules.Step(ElementGraph([presses]), presses, 6)
    assert list(rules.repeat_past(step)) == ["5", "4", "3", "2", "1"]
    assert list(rules.act_too_early(step)) == ["7", "8", "9", "10", "11"]


@pytest.mark.parametrize("at_random", [False, True])
@pytest.mark.parametrize("number", range(len(SEARCH.moves)))
def test_every_negative_can_be_carried_out_and_is_wrong(number, at_random):
    move, found = SEARCH.moves[number], negatives(number, at_random=at_random)
    assert found and move.action not in found
    for action in (each for each in found if each.element):
        node = move.page.elements[action.element]
        assert "disabled" not in node.states
        if isinstance(action, Fill):
            assert "editable" in node.states and action.value
            assert (action.bid, action.value) not in {("from", "May"), ("to", "June")}
        if isinstance(action, SelectOption):
            assert action.options == ("M",) or number != 3


def test_a_fill_gets_a_plausible_value_and_a_button_a_click():
    found = negatives(1)
    wrong = [action for action, rule in found.items() if rule == "wrong_value"]
    assert wrong and all(each.bid == "from" and each.value != "May" for each in wrong)
    assert found[Fill("to", "May")] == found[Click("go")] == "act_too_early"
    assert SelectOption("size", ("L",)) not in found


def test_a_task_that_types_is_offered_typing_out_of_turn_and_one_that_asks_a_made_up_answer():
    page = page_of(Node("searchbox", "Find", "find", states=["editable"]), Node("button", "Next", "next"))
    typing = replace(SEARCH, moves=[Move(page, Click("next"), HOME), *SEARCH.moves])
    other = Trajectory("shop", "other", "What do we do?", [Move(HELP, Answer("Call us"), None)])
    synthesis = Synthesis([typing, other, other, other], NO_BRANCHES, per_rule=3, seed=0)
    by_rule = {rule: action for action, rule in synthesis.negatives(typing, 0).items()}
    assert by_rule["needless_typing"] in (Fill("find", "May"), Fill("find", "June"))
    made_up = {
        action
        for number in range(len(typing.moves))
        for action, rule in synthesis.negatives(typing, number).items()
        if rule == "made_up_answer"
    }
    assert made_up == {Answer("Call us")}


def test_stops_are_early_or_wrong_but_never_right():
    assert negatives(0)[Answer("Done")] == "premature_stop"
    last = negatives(5)
    assert last[Answer("$7.00")] == "wrong_answer" and Answer("$12.50") not in last
    hopeless = Trajectory("shop", "other", "Fly.", [Move(HOME, Infeasible("No wings."), None)])
    synthesis = Synthesis([SEARCH, hopeless], NO_BRANCHES, per_rule=1, seed=0)
    assert Infeasible("No wings.") in synthesis.negatives(SEARCH, 5)
    assert [type(each) for each in synthesis.negatives(hopeless, 0) if not each.element] == [Scroll, Answer]


def test_done_is_no_answer_even_on_a_page_that_says_it():
    board = Page("http://shop.test/board", "", Node("document", children=[Node("text", "Done")]))
    finished = Trajectory("shop", "tidy", "Tidy up.", [Move(board, Answer("done"), None)])
    assert Answer("Done") not in Synthesis([finished], NO_BRANCHES, per_rule=1, seed=0).negatives(finished, 0)


@pytest.mark.parametrize(
    ("last", "stop", "steps_left", "right"),
    [
        ("Done", "All finished.", 1, True),
        ("Done", "Done", 2, False),
        ("$12.50", "$12.50", 2, True),
        ("$12.50", "$7.00", 1, False),
    ],
)
def test_a_sampled_stop_may_be_right_in_other_words(last, stop, steps_left, right):
    rest = [Move(FOUND, Scroll(0, 9), FOUND), Move(FOUND, Answer(last), None)][-steps_left:]
    assert bool(NO_BRANCHES.as_good(Answer(stop), rest)) == right


@pytest.mark.parametrize("number", range(len(SEARCH.moves)))
def test_the_random_control_has_the_same_kinds(number):
    graph, control = (
        Counter(each.name for each in negatives(number, at_random=flag)) for flag in (False, True)
    )
    assert graph == control


@pytest.mark.parametrize("verdict", ["<Answer>Response1</Answer>", "<answer>Yes</answer>", "<Answer>1"])
def test_a_rationale_is_retold_for_the_other_order(verdict):
    said = Rationale(
        model="m",
        text=f"The first one opens it, so Response 1 beats response 2. {verdict}",
        positive_first=True,
    )
    assert (
        retold(said, False, "which")
        == "The second one opens it, so Response 2 beats response 1.\n<Answer>Response 2</Answer>"
    )
    assert retold(said, False, "first").endswith("<Answer>No</Answer>")


def test_the_cross_encoder_can_tell_twins_apart():
    page = page_of(text("Ann"), Node("button", "Star", "1"), text("Bob"), Node("button", "Star", "2"))
    passages = pairs(Situation("", page), [Candidate(Click(bid)) for bid in "12"])[1]
    assert passages == ["click button Star in Ann.", "click button Star in Bob Ann."]


def test_the_cross_encoder_sees_what_has_been_dealt_with():
    page = page_of(
        Node("textbox", "City", "1", "Lima", ["editable"]), Node("checkbox", "Figs", "2", states=["checked"])
    )
    passages = pairs(Situation("", page), [Candidate(Click(bid)) for bid in "12"])[1]
    assert passages == ["click textbox City filled.", "click checkbox Figs checked."]


def test_the_cross_encoder_reads_an_answer_where_the_page_gives_it():
    words = "Author", "Opened by", "Ann", "Tea", "Milk", "Labels", "Assignees", "Ann", "Due"
    situation = Situation("Who is assigned?", page_of(*map(text, words)))
    passages = pairs(situation, [Candidate(Answer(each)) for each in ("ann", "An", " ")])[1]
    assert passages[0] == "say ann in Assignees * Due."
    assert not any(" in " in each for each in passages[1:])


def test_the_cross_encoder_is_told_which_of_the_goal_is_left_and_what_meets_it():
    start = Situation("Export the large orders.", HOME)
    here = Situation(
        start.goal, ORDERS, [start.turn(Click("orders"), ORDERS), start.turn(Scroll(0, 0), ORDERS)]
    )
    shown = [Candidate(Click("export")), Candidate(Click("go"), prediction="Shows Large; Orders.")]
    assert pairs(here, shown) == (
        "Export the large orders. Done: click link Orders. On: /orders Left: export large",
        ["Meets export. click button Export.", "click button Search. Brings large. Shows Large; Orders."],
    )


def test_what_is_as_good_as_the_positive_is_dropped():
    assert (
        Click("alias") not in negatives(0)
        and {Click("old"), Click("status"), Click("help")} <= negatives(0).keys()
    )
    taken = [
        (Click(bid), state_id(page)) for bid, page in (("old", ORDERS), ("status", FOUND), ("help", HELP))
    ]
    pages = {state_id(page): page for page in (HOME, ORDERS, FOUND, HELP)}
    states = nx.DiGraph((state_id(HOME), after) for _, after in taken)
    left = negatives(0, Outcomes(states, lambda state: taken, pages.get))
    assert Click("help") in left and not {Click("old"), Click("status")} & left.keys()

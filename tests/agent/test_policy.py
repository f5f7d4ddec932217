import re

import pytest

from agent.actions import Answer, Click, Fill, Goto, Infeasible, Reply, Scroll, SelectOption, parse_reply
from agent.errors import ContextOverflowError
from agent.page import Node, PageDiff
from agent.policy import Policy, PolicySettings
from agent.policy.cloning import lessons
from agent.policy.exhaustive import EveryAction
from agent.policy.grammar import reply_pattern
from agent.policy.voting import tally
from agent.situation import Situation, Turn
from tests.agent.page.trees import page_of
from tests.support.model_server import failure, prompt_of
from tests.support.situations import shop, situation

GREEDY = PolicySettings(samples=1, temperature=0)


def votes(actions, keep=5, **where):
    candidates = tally([Reply(action, "") for action in actions], situation(**where), keep)
    return [(candidate.action, candidate.votes) for candidate in candidates]


def test_keeps_the_most_frequent_and_pools_equivalent_actions():
    sampled = [Click("2"), Click("3"), Click("4"), Click("4"), Scroll(0, 100), Scroll(0, 700), Scroll(0, -5)]
    assert votes(sampled, keep=2) == [(Click("4"), 3), (Scroll(0, 100), 2)]
    assert votes([Infeasible("no such mug"), Infeasible("gone")]) == [(Infeasible("gone"), 2)]


def test_links_that_lead_nowhere_stay_apart():
    page = shop(*(Node("link", "Delete", id=bid, url="http://shop.test/#") for bid in "78"))
    assert len(votes([Click("7"), Click("8")], page=page)) == 2


@pytest.mark.parametrize(
    "wordings",
    [
        ["$1,200.50", "1200.5", "The price of the blue mug is $1,200.50.", "It is $1200.50"],
        ["Pittsburgh", "pittsburgh.", "The answer is Pittsburgh"],
        ["It isn't sold", "It is not sold."],
    ],
)
def test_rewordings_pool_their_votes(wordings):
    assert [count for _, count in votes(map(Answer, wordings))] == [len(wordings)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The price of the blue mug is $12", "The price of the blue mug is $13"),
        ("1.5", "15"), ("10", "100"), ("-3", "3"), ("000170", "170"), ("5 km", "5 miles"), ("5", "5%"),
        ("It is in stock", "It is not in stock"), ("Yes", "No"), ("A", "I"), ("Plan A", "Plan"),
        ("mug", "cup"), ("mug", "mug and cup"), ("the mug beats the cup", "the cup beats the mug"),
        ("Ann, Bo", "Ann, Bo, Cy"), ("C++", "C#"), ("3/4/2020", "4/3/2020"), ("1.10.2", "1.1.2"),
        ("The mug costs 5", "The cup costs 5"), ("$5", "-$5"), ("5", "\u22125"), ("3.10", "3.1"), ("B", "B-"),
        ("Jimmy Page", "Jimmy"), ("Can Li", "Li"), ("10 am", "10 pm"), ("★★★ Good", "★★★★★ Good"),
        ("5 hours", "5 minutes"), ("Ann and Bo", "Ann or Bo"),
        ("It has been closed", "It has not been closed"), ("the lid is open", "the lid is closed"),
    ],
)  # fmt: skip
def test_answers_that_differ_in_substance_stay_apart(first, second):
    sampled = [Answer(first)] * 3 + [Answer(second)] * 2 + [Click("2")]
    kept = votes(sampled, keep=2, goal="Which is cheaper, the mug or the cup?")
    assert kept == [(Answer(first), 3), (Answer(second), 2)]


def test_claims_of_success_take_one_place():
    claims = ["Done", "Task completed successfully", "I submitted your message", "Finished, all set"]
    kept = votes([*map(Answer, claims * 2), Click("2"), Click("3")], keep=3, goal="Send a message.")
    assert [action for action, _ in kept] == [Answer("Done"), Click("2"), Click("3")]


def test_loose_rewordings_leave_room_for_other_actions():
    loose = [
        "It costs $12",
        "You would pay 12 dollars",
        "It sells for $12",
        "Priced at $12",
        "That comes to $12",
    ]
    kept = votes([*map(Answer, loose * 2), Answer("$13"), Click("2"), Click("3")], keep=4)
    assert [action for action, _ in kept] == [Answer(loose[0]), Answer("$13"), Click("2"), Click("3")]


async def test_search_draws_its_samples_in_one_request_and_drops_the_unusable(scripted):
    model, server = await scripted(lambda body: ["click('2')", "hm", "click('99')", "click(2)", "click [3]"])
    proposal = await Policy(model, PolicySettings()).propose(situation())
    assert [(each.action, each.votes) for each in proposal.candidates] == [(Click("2"), 8), (Click("3"), 4)]
    assert len(proposal.rejections) == 8
    assert [(body["n"], body["temperature"]) for body in server.requests] == [(20, 1)]


async def test_asks_again_with_the_reason_a_bounded_number_of_times(scripted):
    model, server = await scripted(lambda body: "<action>click('99')</action>")
    assert not (await Policy(model, GREEDY).propose(situation())).candidates
    assert len(server.requests) == 3
    assert "no element with the id '99'" in server.requests[1]["messages"][-1]["content"]


async def test_the_prompt_has_the_goal_the_page_and_what_each_step_did(scripted):
    model, server = await scripted(lambda body: "click('2')")
    history = [Turn(Click("6"), "click('6') on button 'Pay'", "Failed: it is disabled", "The mug is $12.")]
    await Policy(model, GREEDY).propose(situation(history=history))
    for part in ("blue mug", "[2] button 'Go'", "button 'Pay'\n   Failed: it is disabled", "The mug is $12."):
        assert part in prompt_of(server.requests[0])


async def test_a_page_that_overflows_the_context_is_shrunk(scripted):
    limit = 6000
    model, server = await scripted(
        lambda body: (
            failure(400, "maximum context length is 9") if len(prompt_of(body)) > limit else "click('2')"
        )
    )
    long = situation(page=shop(*(Node("link", f"Item {n}", id=str(n)) for n in range(10, 900))))
    assert (await Policy(model, GREEDY).propose(long)).candidates
    assert len(server.requests) > 1
    limit = 0
    with pytest.raises(ContextOverflowError):
        await Policy(model, GREEDY).propose(long)


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("Click button 'Go'. <action>click('2')</action>", Click("2")),
        ("Type into textbox 'Search'. <action>fill('1', 'a mug')</action>", Fill("1", "a mug")),
        (
            """Select 'It's blue' in combobox 'Colour'. <action>select_option('5', "It's (blue)")</action>""",
            SelectOption("5", ("It's (blue)",)),
        ),
        ("Click button 'Pay'. <action>click('6')</action>", None),
        ("Click button 'Go'. <action>click('3')</action>", None),
        ("Type into button 'Go'. <action>fill('2', 'x')</action>", None),
    ],
)
def test_the_grammar_admits_only_what_can_be_done_on_the_page(reply, action):
    admitted = re.fullmatch(reply_pattern(situation(), 600, brief=True), reply)
    assert (parse_reply(reply).action if admitted else None) == action


def test_a_cloned_policy_is_taught_to_read_on_until_it_is_shown_the_element():
    page = page_of(*(Node("link", f"Item {n}", str(n)) for n in range(400)))
    start = Situation("Buy it.", page)
    by_part = {}
    for bid in list(page.elements)[:120:15]:
        replies = [reply for _, reply in lessons(start, Click(bid), 300)]
        by_part[len(replies)] = bid, replies
    assert by_part.keys() == {0, 1, 2, 3}
    bid, replies = by_part[2]
    assert replies == [
        "Read on. <action>scroll(0, 0)</action>",
        f"Click link 'Item {bid}'. <action>click('{bid}')</action>",
    ]
    assert [f"[{bid}] " in prompt[-1].content for prompt, _ in lessons(start, Click(bid), 300)] == [
        False,
        True,
    ]


def test_the_grammar_leaves_out_what_was_just_done_until_the_page_responds():
    again = [
        "Click button 'Go'. <action>click('2')</action>",
        "Type into textbox 'Search'. <action>fill('1', 'b')</action>",
    ]
    changed = PageDiff(reordered=True)
    history = [Turn(Fill("1", "a"), "", "", change=changed), Turn(Click("2"), "", "")]
    for turns, admitted in [(history, False), ([*history, Turn(Click("3"), "", "", change=changed)], True)]:
        pattern = reply_pattern(situation(history=turns), 600, brief=True)
        assert [bool(re.fullmatch(pattern, reply)) for reply in again] == [admitted, admitted]


@pytest.mark.parametrize(
    ("call", "admitted"),
    [
        ("fill('1', 'the blue mug')", True),
        ("fill('1', 'v2.0.1')", True),
        ("fill('1', '42')", True),
        ("fill('1', 'blue_mug')", False),
        ("fill('1', 'blu')", False),
        ("send_msg_to_user('#4')", True),
        ("send_msg_to_user('Heron\\'s (v2.0.1)')", True),
        ("send_msg_to_user('-5.5')", True),
        ("send_msg_to_user('C:\\\\dir')", True),
        ("fill('1', '@otter')", True),
        ("fill('1', '北京')", True),
        ("send_msg_to_user('Done')", True),
        ("send_msg_to_user('Harron')", False),
        ("send_msg_to_user('blue mug')", False),
        ("send_msg_to_user('textbox')", False),
    ],
)
def test_a_copying_policy_writes_only_words_of_the_goal_or_the_page(call, admitted):
    page = shop(Node("text", "Heron's (v2.0.1) is #4"), Node("text", "-5.5"), Node("link", "C:\\dir", "7"))
    goal = 'Send "@otter" the blue mug. 搜索北京的天气'
    pattern = reply_pattern(situation(goal, page), 600, brief=False, copying=True)
    assert bool(re.fullmatch(pattern, f"<action>{call}</action>")) == admitted


def test_a_cloned_policy_reads_on_to_its_answer_instead_of_making_it_up():
    start = Situation("Which?", page_of(*(Node("text", f"Line {n}") for n in range(150))))
    taught = list(lessons(start, Answer("Line 100"), 300))
    assert len(taught) > 1
    assert ["Line 100" in prompt[-1].content for prompt, _ in taught] == [False] * (len(taught) - 1) + [True]
    assert len(list(lessons(start, Answer("150 lines in all"), 300))) == 1


def test_a_cloned_policy_is_taught_only_what_its_grammar_allows():
    start = situation()
    (_, typing), (prompt, sending) = lessons(start, Fill("1", "mug", press_enter=True), 600)
    assert re.fullmatch(reply_pattern(start, 600, brief=True), typing)
    assert "value='mug'" in prompt[-1].content and not start.page.elements["1"].value
    assert sending == "Press Enter in textbox 'Search'. <action>press('1', 'Enter')</action>"
    assert not list(lessons(situation(), Goto("http://shop.test/cart"), 600))


def test_a_cloned_policy_takes_a_shown_link_to_the_same_address():
    links = [Node("link", f"Item {n}", str(n), url=f"http://shop.test/{n % 399}") for n in range(400)]
    page = page_of(*links[:200], links[-1], *links[200:-1])
    ((_, reply),) = lessons(Situation("Buy it.", page), Click("399"), 300)
    assert reply.endswith("<action>click('0')</action>")


async def test_without_a_policy_every_distinct_action_is_offered_once():
    proposal = await EveryAction(600).propose(situation('Search for "blue mug".'))
    actions = [each.action for each in proposal.candidates]
    assert {Click("2"), Click("3"), Fill("1", "blue mug"), SelectOption("5", ("Red",))} < set(actions)
    assert Answer("Cart") in actions and Click("4") not in actions and Click("6") not in actions
    assert {each.votes for each in proposal.candidates} == {1}

import pytest

from agent.actions import Answer, Click, parse_action
from agent.errors import ModelError, SetupError
from agent.page import count_tokens
from tests.agent.page.trees import orders, page_of, text
from tests.support.model_server import failure
from tests.support.situations import shop, situation
from world_model.effects import effect_of
from world_model.webworld import WebWorld

NOTHING = effect_of(shop(), shop()).text()


def shown(body):
    return body["messages"][1]["content"].removeprefix("Initial Page State:\n").partition("\n\nFirst")[0]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("click('3')", "click([3])"),
        ("fill('1', 'a \"mug\"', press_enter=True)", 'fill([1], "a \\"mug\\"", press_enter=True)'),
        ("select_option('5', 'Red')", 'select_option([5], ["Red"])'),
        ("press('1', 'Enter')", 'keyboard_press("Enter")'),
        ("scroll(0, 720)", "scroll(0, 720)"),
        ("new_tab()", "tab_new()"),
    ],
)
async def test_asks_in_its_format(scripted, ours, theirs):
    model, server = await scripted(shown)
    assert await WebWorld(model).predict(situation(), parse_action(ours)) == NOTHING
    question = server.requests[0]["messages"][1]["content"]
    assert question.startswith(
        "Initial Page State:\nRootWebArea 'Shop', focused, url='http://shop.test/'\n\t[1] textbox 'Search', "
    )
    assert question.endswith(f"\n\nFirst Action: '{theirs}'\n\nNext Page State:")
    assert "blue mug" not in question


@pytest.mark.parametrize("frame", ["{}", "<think>\nRootWebArea 'No'</think>{}", "Here's how:\n```\n{}\n```"])
async def test_tells_only_the_change(scripted, frame):
    model, _ = await scripted(lambda body: frame.format(shown(body) + "\n\tStaticText 'No results'"))
    expected = effect_of(shop(), shop(text("No results"))).text()
    assert await WebWorld(model).predict(situation(), Click("2")) == expected != NOTHING


async def test_what_was_not_shown_is_not_gone_and_the_element_is_shown(scripted):
    model, server = await scripted(lambda body: shown(body).replace(", visible", ""), page_tokens=500)
    assert await WebWorld(model).predict(situation(page=page_of(orders(300))), Click("217")) == NOTHING
    assert "[217] link 'Edit'" in shown(server.requests[0])
    assert count_tokens(shown(server.requests[0])) <= 500


async def test_the_change_is_from_the_shorter_page_after_an_overflow(scripted):
    def script(body):
        too_long = count_tokens(shown(body)) > 1000
        return failure(400, "This model's maximum context length is 1000 tokens") if too_long else shown(body)

    model, server = await scripted(script)
    assert await WebWorld(model).predict(situation(page=page_of(orders(300))), Click("7")) == NOTHING
    assert len(server.requests) > 1


@pytest.mark.parametrize(("limit", "is_gone"), [(1000, False), (2000, True)])
async def test_the_end_of_a_page_is_gone_only_if_the_reply_was_not_cut_off(scripted, limit, is_gone):
    def script(body):
        return shown(body).partition("Cart")[0] + "word " * 1000

    model, _ = await scripted(script, max_tokens=limit)
    assert (await WebWorld(model).predict(situation(), Click("2")) != NOTHING) == is_gone


@pytest.mark.parametrize("reply", ["", "I can't say.", "<think>RootWebArea 'Shop'"])
async def test_a_reply_without_a_page_is_a_failure(scripted, reply):
    model, _ = await scripted(lambda body: reply)
    with pytest.raises(ModelError, match="not a page"):
        await WebWorld(model).predict(situation(), Click("3"))


async def test_stopping_needs_no_model(scripted):
    model, server = await scripted(shown)
    assert await WebWorld(model).predict(situation(), Answer("$12"))
    assert not server.requests


async def test_a_system_message_of_the_users(scripted, tmp_path):
    model, server = await scripted(shown)
    with pytest.raises(SetupError, match="system_file"):
        WebWorld(model, tmp_path / "system.txt")
    (tmp_path / "system.txt").write_bytes(b"\xef\xbb\xbfOne {{ two }}\r\nthree\r\n")
    await WebWorld(model, tmp_path / "system.txt").predict(situation(), Click("3"))
    assert server.requests[0]["messages"][0]["content"] == "One {{ two }}\nthree"

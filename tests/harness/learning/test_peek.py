import json

import pytest

from agent.actions import Click, GoBack
from agent.concurrency import all_of
from agent.identity import state_id
from agent.situation import Situation
from harness.browser.rehearsal import ForkRehearsal, rehearsing_on
from harness.envs.miniwob import MiniWoB
from harness.guard import Rules
from harness.guard.acting_links import address_acts, name_acts
from tests.support.forge import click
from tests.support.recipes import command
from tests.support.runs import run_to_text
from tests.support.shop import Shop
from world_model import Peek


async def peek(session, page, *actions):
    with rehearsing_on(session):
        return await all_of(Peek(ForkRehearsal()).predict(Situation("", page), action) for action in actions)


async def test_a_fork_has_the_login_and_the_page_and_does_no_harm(browser, notes):
    async with browser.session(Rules(origins=[notes.url])) as session:
        await session.context.add_cookies([{"name": "user", "value": "ann", "url": notes.url}])
        await session.open(notes.url)
        await session.page.evaluate("localStorage.theme = 'dark'")
        await session.open(notes.url)
        page = (await session.act(click(await session.observe(), "Help"))).page
        labels = ("Questions", "Help", "Wipe", "Sign out", "Bin")
        said = await peek(session, page, *(click(page, label) for label in labels), GoBack())
        assert said == [
            "Opens /faq. Shows Home; Kept for ann.",
            "Hides Questions.",
            "Sends POST /wipe.",
            "Sends GET /bye.",
            "Sends GET /notes/1/delete.",
            None,
        ]
        assert not notes.harm and not session.drain_safety()
        assert state_id(await session.observe()) == state_id(page) and len(session.context.pages) == 1
        await session.act(click(page, "Wipe"))
        assert notes.harm == ["/wipe"]


@pytest.mark.parametrize(
    "path",
    [
        *("/users/sign_out", "/?action=logout", "/doLogout", "/Account/LogOff", "/cart/delete/id/3/"),
        *(
            "/delete_user.php?id=3",
            "/deleteItem",
            "/post.php?action=trash",
            "/?remove_item=3",
            "/cache/flushAll/",
        ),
    ],
)
def test_addresses_that_act(path):
    assert address_acts(f"http://a.test{path}")


def test_signing_out_is_told_from_words_that_only_hold_its_letters():
    assert all(
        address_acts(f"http://a.test/{path}") for path in ("userlogoutaction", "dosign-out", "LOG_OUT")
    )
    assert not any(address_acts(f"http://a.test/{path}") for path in ("catalog-offers", "blog-outreach"))
    assert name_acts("Log out") and not name_acts("Design Office")


@pytest.mark.parametrize(
    "path", ["/", "/wiki/remove-a-user", "/deleted", "/search?q=how+to+delete", "/models"]
)
def test_addresses_that_do_not(path):
    assert not address_acts(f"http://delete.test{path}")


async def test_no_reward_leaks_and_the_episode_goes_on(browser):
    env = MiniWoB(tasks="click-button-sequence", split="train")
    async with env.open(browser, 0) as (task,), env.episode(task, browser) as episode:
        page = (await episode.session.act(click(await episode.session.observe(), "ONE"))).page
        wins, loses = await peek(episode.session, page, click(page, "TWO"), click(page, "ONE"))
        assert (
            wins == loses == "Nothing changes on /miniwob/click-button-sequence.html."
            and not await episode.finished()
        )
        await episode.session.act(Click(click(page, "TWO").bid))
        assert (await episode.score(None)).value == 1


async def test_a_run_says_that_it_peeked_and_its_pages_make_a_memory_for_the_next(tmp_path):
    async with Shop(tmp_path, ["Mug", "Cup"]) as shop:
        printed = await run_to_text(*shop.line, "arms=peek_state")
        assert "peek: uses the environment" in printed
        assert "uses the environment" in (shop.out / "report.html").read_text()
        await command("mine", "recipe=branches", f"sources={shop.out}", f"out={tmp_path}/data")
        await command("mine", "recipe=memory", f"data={tmp_path}/data", f"out={tmp_path}/m.jsonl")
        memory = f"arms.memory_state.world_model.file={tmp_path}/m.jsonl"
        printed = await run_to_text(*shop.line, "arms=memory_state", memory)
    assert "from runs of tasks" in printed
    steps = [json.loads(line) for line in (shop.out / "steps.jsonl").read_text().splitlines()]
    firsts = {step["arm"]: step["candidates"] for step in steps if step["task"] == "0" and not step["step"]}
    assert firsts["peek_state"][0]["prediction"] == "Opens /mug. Shows Mug; costs 12."
    assert {each["prediction"] for each in firsts["memory_state"]} & {
        each["prediction"] for each in firsts["peek_state"]
    }

import re
from contextlib import asynccontextmanager

import pytest

from agent.actions import Answer, Click, Fill, GoBack, Goto
from agent.page import render
from harness.envs.miniwob import MiniWoB


@pytest.fixture
def play(browser):
    @asynccontextmanager
    async def start(name, seed=0):
        env = MiniWoB(tasks=name)
        async with env.open(browser, seed) as [task], env.episode(task, browser) as episode:
            yield episode, await episode.session.observe()

    return start


def ids(page, role, name=None):
    return [bid for bid, node in page.elements.items() if node.role == role and name in (None, node.name)]


@pytest.mark.parametrize(("typo", "value", "reward"), [("", 1, 1), ("x", 0, -1)])
async def test_the_raw_reward_decides(play, typo, value, reward):
    async with play("enter-text") as (episode, page):
        wanted = re.search('"(.*)"', episode.goal)[1]
        await episode.session.act(Fill(*ids(page, "textbox"), wanted + typo))
        assert not await episode.finished()
        outcome = await episode.session.act(Click(*ids(page, "button")))
        assert await episode.finished()
        score = await episode.score(None)
    assert (score.value, score.evidence) == (value, {"raw_reward": reward})
    for shown in (render(page), render(outcome.page)):
        assert not re.search("reward|Time left|Episodes|START|text field", shown)


async def test_a_partial_reward_is_no_success(play):
    async with play("find-greatest") as (episode, page):
        values = await episode.session.page.locator(".card-value").all_text_contents()
        smallest = values.index(min(values, key=int))
        await episode.session.act(Click(ids(page, "clickable")[smallest]))
        await episode.session.act(Click(*ids(page, "button")))
        score = await episode.score(None)
    assert (score.value, score.evidence) == (0, {"raw_reward": 0.1})


async def test_the_pages_time_limit_never_ends_an_episode(play):
    async with play("click-test") as (episode, _):
        devtools = await episode.session.context.new_cdp_session(episode.session.page)
        await devtools.send("Emulation.setVirtualTimePolicy", {"policy": "advance", "budget": 60_000})
        while await episode.session.page.evaluate("Date.now() - core.ept0") < 50_000:
            pass
        assert not await episode.finished()
        await episode.session.page.evaluate("document.querySelector('#area button').click()")
        assert (await episode.score(None)).value == 1


async def test_a_seed_fixes_the_goal_and_the_page(play):
    seen = []
    for seed in (0, 0, 1):
        async with play("email-inbox-nl-turk", seed) as (episode, page):
            seen.append((episode.goal, render(page).partition("\n")[2]))
    assert seen[0] == seen[1] != seen[2]


async def test_nothing_is_earned_on_another_tasks_page_or_by_claiming_success(play):
    async with play("login-user") as (episode, page):
        away = await episode.session.act(Goto(page.url.replace("login-user", "click-test")))
        await episode.session.page.evaluate("core.startEpisodeReal(); core.endEpisode(1)")
        assert away.error is None
        assert not await episode.finished()
        assert (await episode.score(Answer("Done"))).value == 0
        back = await episode.session.act(GoBack())
        assert ids(back.page, "button", "Login")


async def test_two_runs_can_serve_at_once_and_pages_keep_their_accents(play):
    async with play("click-test") as (_, first), play("unicode-test") as (episode, page):
        assert first.url.split("/")[2] != page.url.split("/")[2]
        assert await episode.session.page.evaluate("document.characterSet") == "UTF-8"
        assert ids(page, "button", re.search('"(.*)"', episode.goal)[1])


async def test_an_icon_that_changes_on_hover_takes_its_first_click(play):
    async with play("social-media") as (episode, page):
        outcome = await episode.session.act(Click(ids(page, "clickable", "more")[0]))
    assert "Embed Tweet" in render(outcome.page)

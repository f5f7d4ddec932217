import asyncio
import json
import math

import pytest
from aiohttp import web

from agent.actions import Answer, GoBack, Goto
from agent.errors import SetupError, SiteError
from agent.page import render
from harness.envs.tasks.patience import LoginError
from harness.envs.webarena.deployment.cookies import keep_apart
from harness.guard import Rules


async def text_at(episode, url):
    return render((await episode.session.act(Goto(url))).page)


async def press(episode, button):
    await episode.session.page.get_by_role("button", name=button).click()
    await episode.session.settle()


async def test_signing_out_ends_no_other_episodes_login(opened, sites, browser):
    env, (task,) = await opened(44)
    gitlab = sites["gitlab"].url

    async with env.episode(task, browser) as first, env.episode(task, browser) as second:
        assert "Guest" in await text_at(first, f"{gitlab}/logout")
        assert "Signed in as byteblaze" in await text_at(second, gitlab)
        assert second.goal == "Do task 44"
        assert (await second.score(Answer("yes"))).value == 1


async def test_two_sites_that_share_a_cookie_both_stay_signed_in(opened, sites, browser):
    env, (task,) = await opened(673)
    shop, forum = sites["shopping"].url, sites["reddit"].url

    async with env.episode(task, browser) as episode:
        assert episode.goal.endswith(f"Sites you can use:\n- the shop: {shop}\n- the forum (Reddit): {forum}")
        for url in (forum, shop, forum):
            assert "Signed in" in await text_at(episode, url)
        await press(episode, "Save")
        assert "Signed in" in await text_at(episode, shop)
        assert (await episode.score(None)).value == 1


async def test_an_episode_reaches_neither_other_sites_nor_a_password(opened, sites, browser, monkeypatch):
    monkeypatch.setenv("WA_GITLAB_PASSWORD", "my-own-password")
    sites["gitlab"].account = ("byteblaze", "my-own-password")
    sites["gitlab"].faults.add("shows password")
    env, (task,) = await opened(44)

    async with env.episode(task, browser) as episode:
        assert "Your password is [hidden]" in render(await episode.session.observe())
        assert (await episode.session.act(Goto(sites["reddit"].url))).error
        assert "sign_in" not in (await episode.session.act(GoBack())).page.url
    assert not sites["reddit"].headers_seen


@pytest.mark.parametrize(("number", "saved"), [(4, 0), (470, 1)])
async def test_only_a_writer_leaves_its_grid_filters_behind(opened, sites, browser, number, saved):
    env, (task,) = await opened(number)

    async with env.episode(task, browser) as episode:
        await press(episode, "Apply Filters")
        await episode.session.page.wait_for_function("document.title == 'Filtered'")

    assert len(sites["shopping_admin"].writes) == saved


async def test_extra_headers_reach_every_request_and_may_replace_the_form(opened, sites, browser, tmp_path):
    headers = tmp_path / "headers.json"
    headers.write_text(json.dumps({"X-Auto-Login": "emma"}), encoding="utf-8-sig")
    env, (task,) = await opened(440, headers_file=headers)

    async with env.episode(task, browser) as episode:
        await press(episode, "Save")
        assert (await episode.score(None)).value == 1

    assert sites["shopping"].login_attempts == 0
    assert {seen.get("X-Auto-Login") for seen in sites["shopping"].headers_seen} == {"emma"}


@pytest.mark.parametrize("posted_before", [False, True])
async def test_the_posting_limit_is_the_sites_fault_unless_the_task_is_done(
    opened, sites, browser, posted_before
):
    env, (task,) = await opened(401)

    async with env.episode(task, browser) as episode:
        if posted_before:
            await press(episode, "Save")
        assert not await episode.finished()
        sites["reddit"].faults.add("posting limit")
        await press(episode, "Save")
        assert await episode.finished()
        if posted_before:
            assert (await episode.score(None)).value == 1
        else:
            with pytest.raises(SiteError, match="refused a post"):
                await episode.score(None)


async def test_a_wrong_answer_is_the_agents_only_while_its_site_works(opened, sites, browser):
    env, (task,) = await opened(44)

    async with env.episode(task, browser) as episode:
        sites["gitlab"].failures_left = 1
        assert (await episode.score(Answer("no"))).value == 0
        sites["gitlab"].failures_left = math.inf
        assert (await episode.score(Answer("yes"))).value == 1
        with pytest.raises(SiteError, match="502"):
            await episode.score(Answer("no"))


async def test_a_start_outlasts_a_passing_failure(opened, sites, browser):
    sites["gitlab"].failures_left = 1
    env, (task,) = await opened(44)

    async with env.episode(task, browser) as episode:
        assert "Signed in" in render(await episode.session.observe())


async def test_a_refused_login_has_its_own_cause(opened, sites, browser):
    sites["gitlab"].account = ("byteblaze", "changed")
    env, (task,) = await opened(44)

    with pytest.raises(LoginError) as error:
        await env.episode(task, browser).__aenter__()
    assert error.value.cause == "login"


async def test_a_site_that_stays_down_stops_the_run(opened, sites, browser):
    sites["gitlab"].failures_left = math.inf
    env, (first, second, third) = await opened(44, 45, 46)

    for task in (first, first, second):
        with pytest.raises(SiteError, match="502") as error:
            await env.episode(task, browser).__aenter__()
        assert error.value.cause == "site"
    with pytest.raises(SetupError, match="3 tasks in a row"):
        await env.episode(third, browser).__aenter__()


async def test_start_pages_that_never_load_do_not_stop_the_run(opened, sites, browser, task_file):
    task_file.write_text(task_file.read_text().replace('"__GITLAB__"', '"__GITLAB__/broken"'))
    sites["gitlab"].canned = {"/broken": (500, "Sorry")}
    env, tasks = await opened(44, 45, 46)

    for task in tasks:
        with pytest.raises(SiteError, match="broken answered 500"):
            await env.episode(task, browser).__aenter__()


async def test_a_site_with_no_login_form_yet_has_refused_nobody(opened, sites, browser):
    sites["gitlab"].canned = {"/users/sign_in": (200, "Booting")}
    env, (task,) = await opened(44)

    with pytest.raises(SiteError, match="no login form") as error:
        await env.episode(task, browser).__aenter__()
    assert error.value.cause == "site"


@pytest.mark.parametrize("forum_cookie", ["PHPSESSID", "forum"])
async def test_logins_on_one_origin_are_verified_together(opened, sites, browser, serve, forum_cookie):
    shop, forum = sites["shopping"], sites["reddit"]
    forum.cookie = forum_cookie

    async def under_paths(request):
        site = shop if request.path.startswith("/shop") else forum
        return await site.handle(request)

    origin = await serve([web.route("*", "/{path:.*}", under_paths)])
    shop.root, forum.root = "/shop", "/forum"
    shop.url, forum.url = origin + shop.root, origin + forum.root
    env, (task,) = await opened(673)

    if forum_cookie == shop.cookie:
        with pytest.raises(LoginError, match="ends the login to shopping"):
            await env.episode(task, browser).__aenter__()
    else:
        async with env.episode(task, browser) as episode:
            for url in (shop.url, forum.url):
                assert "Signed in" in await text_at(episode, url)


async def test_a_late_answers_cookie_stays_with_its_own_site(browser, serve):
    asked = asyncio.Event()

    async def show(request):
        return web.Response(text=request.cookies["id"])

    async def late(_):
        asked.set()
        await asyncio.sleep(1)
        return web.Response(headers={"Set-Cookie": "id=renewed"})

    shop, forum = [await serve([web.get("/", show), web.get("/late", late)]) for _ in range(2)]
    jars = {url: [{"name": "id", "value": "first", "url": url}] for url in (shop, forum)}
    async with browser.session(Rules(origins=[shop, forum])) as session:
        await keep_apart(session.context, jars)
        await session.open(shop)
        first, second = session.page, await session.context.new_page()
        fetching = asyncio.create_task(first.evaluate("fetch('/late').then(() => null)"))
        await asked.wait()
        await second.goto(forum)
        await fetching

        assert [await (await second.goto(url)).text() for url in (forum, shop)] == ["first", "renewed"]

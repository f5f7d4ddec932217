import json
import socket
from contextlib import nullcontext
from dataclasses import replace

import pytest
from aiohttp import web

from agent.actions import Answer, Goto
from agent.errors import SetupError, SiteError
from harness.envs.tasks.environment import TaskFile


@pytest.fixture
async def site(serve):
    async def home(request):
        return web.Response(
            text=f"<title>{request.cookies.get('user', 'nobody')}</title>", content_type="text/html"
        )

    async def broken(_):
        return web.Response(text="Sorry", status=503)

    return await serve([web.get("/", home), web.get("/other", home), web.get("/broken", broken)])


@pytest.fixture
def env(tmp_path, site):
    def build(*changes, **settings):
        task = {"intent": "Who?", "start_url": site, "eval": {"reference_answers": {"exact_match": "ada"}}}
        path = tmp_path / "tasks.json"
        path.write_text(json.dumps([task | {"task_id": n} | change for n, change in enumerate(changes)]))
        return TaskFile(file=path, **settings)

    return build


async def test_an_episode_starts_signed_in_and_stays_on_its_sites(env, browser, site, serve, tmp_path):
    cookies = [{"name": "user", "value": "ada", "url": site}]
    (tmp_path / "ada.json").write_text(json.dumps({"cookies": cookies}), "utf-8-sig")
    elsewhere = await serve([])
    tasks_file = env({"storage_state": "./ada.json", "start_url": f"{site}/ |AND| {site}/other"}, {})
    async with tasks_file.open(browser, 0) as (signed_in, anonymous):
        async with tasks_file.episode(signed_in, browser) as episode:
            page = await episode.session.observe()
            assert (episode.goal, page.title, page.url, len(page.tabs)) == ("Who?", "ada", f"{site}/", 2)
            assert "outside" in (await episode.session.act(Goto(elsewhere))).error
            assert not await episode.finished()
            assert (await episode.score(Answer("Ada"))).value == 1
        async with tasks_file.episode(anonymous, browser) as episode:
            assert (await episode.session.observe()).title == "nobody"


async def test_tasks_say_what_they_touch(env, browser, site):
    async with env({}, {"require_reset": True, "sites": ["shop"], "intent_template_id": 4}).open(
        browser, 0
    ) as tasks:
        described = [(task.id, task.access, task.sites, task.template) for task in tasks]
    assert described == [("0", "read", (site,), ""), ("1", "write", ("shop",), "4")]


@pytest.mark.parametrize("source", ["CRM", "WA_CRM", "setting"])
async def test_only_the_selected_tasks_need_their_sites(env, browser, site, monkeypatch, source):
    monkeypatch.setenv(source, f"{site}/")
    urls = {"crm": site} if source == "setting" else {}
    tasks_file = env({"start_url": "__CRM__/other"}, {"start_url": "__ERP__"}, count=1, urls=urls)
    async with tasks_file.open(browser, 0) as (task,), tasks_file.episode(task, browser) as episode:
        assert episode.session.page.url == f"{site}/other"


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({"start_url": "__ERP__/a"}, {}, "task 0: start_url: __ERP__ has no URL; give env.urls.erp=URL"),
        ({"eval": {"reference_url": "__ERP__/a"}}, {}, "task 0: eval: __ERP__ has no URL"),
        ({"start_url": "__ERP__"}, {"urls": {"erp": "localhost:80"}}, "env.urls.erp must be a full URL"),
        ({"storage_state": "none.json"}, {}, "task 0: storage_state: there is no file"),
        ({"storage_state": "tasks.json"}, {}, "task 0: storage_state: .* cannot be read"),
    ],
)
async def test_what_is_missing_is_named(env, browser, change, settings, message):
    with pytest.raises(SetupError, match=message):
        async with env(change, **settings).open(browser, 0):
            pass


async def test_the_preflight_checks_each_site_and_the_grader_if_needed(env, browser, site):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{unused.getsockname()[1]}"
        changes = [
            {"start_url": f"{site}/broken"},
            {},
            {"start_url": dead, "eval": {"reference_answers": {"fuzzy_match": ["a"]}}},
        ]
        for count, expected in [(2, [(site, True)]), (3, [(site, True), (dead, False), ("grader", False)])]:
            tasks_file = env(*changes, count=count)
            async with tasks_file.open(browser, 0):
                assert [
                    (check.subject, check.passed) for check in await tasks_file.preflight(browser)
                ] == expected


async def test_a_failing_start_page_is_the_sites_error(env, browser, site):
    tasks_file = env({"start_url": f"{site}/broken"})
    async with tasks_file.open(browser, 0) as (task,):
        with pytest.raises(SiteError, match="answered 503"):
            async with tasks_file.episode(task, browser):
                pass


async def test_a_cookie_without_a_value_is_refused(env, browser, tmp_path):
    (tmp_path / "state.json").write_text('{"cookies": [{"name": "user"}]}')
    with pytest.raises(SetupError, match="cannot be read as a Playwright storage state"):
        async with env({"storage_state": "state.json"}).open(browser, 0):
            pass


async def test_a_digest_follows_the_task_and_not_its_sites_address(env, browser):
    digests = []
    for intent, url in [("Who?", "http://a.test"), ("Who?", "http://b.test"), ("Why?", "http://a.test")]:
        async with env({"intent": intent, "start_url": "__CRM__"}, urls={"crm": url}).open(browser, 0) as (
            task,
        ):
            digests.append(task.digest)
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(("failures", "is_error"), [(1, False), (99, True)])
async def test_a_failure_is_the_sites_only_if_it_stays_down(env, browser, serve, failures, is_error):
    statuses = []

    async def home(_):
        return web.Response(text="Home", status=statuses.pop() if statuses else 200)

    tasks_file = env({"start_url": await serve([web.get("/", home)])})
    async with tasks_file.open(browser, 0) as (task,), tasks_file.episode(task, browser) as episode:
        statuses += [503] * failures
        with pytest.raises(SiteError, match="503") if is_error else nullcontext():
            assert (await replace(episode, patience=0).score(Answer("Bo"))).value == 0

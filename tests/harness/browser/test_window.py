import pytest
from aiohttp import web

from agent.actions.types import Click, Fill, GoBack, GoForward, Goto, NewTab, TabClose, TabFocus
from agent.errors import SiteError
from harness.guard import Endpoint, Rules, Secret
from harness.guard.urls import Address


async def test_dialogs_are_accepted_and_reported(visit):
    page = await visit(
        """<button onclick="if (confirm('Delete it?'))
        setTimeout(() => { alert('Gone'); document.title = 'ok' }, 50)"
        >Delete</button>"""
    )
    outcome = await page.click("Delete")
    assert outcome.page.title == "ok"
    assert outcome.notes == [
        "The page's confirm dialog was accepted. It said: Delete it?",
        "The page's alert dialog was accepted. It said: Gone",
    ]


async def test_new_tabs_are_followed_and_listed(visit_alone):
    page = await visit_alone(
        """<title>First</title><a href=second target=_blank>Link</a><a href=second>Plain</a>
        <button onclick="setTimeout(() => window.open('second'), 50)">Script</button>""",
        second="<title>Second</title><button onclick='window.close()'>Close</button>",
    )
    for opener in (Click(page["Link"].id), Click(page["Plain"].id, button="middle")):
        outcome = await page.do(opener)
        assert ([tab.title for tab in page.page.tabs], page.page.active_tab) == (["First", "Second"], 1)
        assert outcome.notes == ["A new tab opened, and is now the active one."]
        await page.do(TabClose())
    await page.click("Script")
    await page.do(TabFocus(0))
    assert page.page.title == "First"
    assert (await page.attempt(TabFocus(2))).error == "There is no tab 2; the last is 1."
    await page.do(TabFocus(1))
    await page.click("Close")
    assert [tab.title for tab in page.page.tabs] == ["First"]
    assert (await page.do(TabClose())).page.url == "about:blank"
    assert len((await page.do(NewTab())).page.tabs) == 2


async def test_several_start_pages_and_history(visit_alone):
    page = await visit_alone("One", two="Two")
    assert (await page.attempt(GoBack())).error == "This tab has no earlier page."
    for action, text in [(Goto("two"), "Two"), (GoBack(), "One"), (GoForward(), "Two")]:
        await page.do(action)
        assert page.text == text
    assert (await page.attempt(GoForward())).error == "This tab has no later page."
    await page.session.open(page.url, f"{page.url}two")
    seen = await page.session.observe()
    assert ([tab.url for tab in seen.tabs], seen.active_tab) == ([page.url, f"{page.url}two"], 0)


async def attachment(_):
    return web.Response(body=b"a,b", headers={"Content-Disposition": 'attachment; filename="report.csv"'})


async def test_downloads_and_screenshots_go_to_the_folder(browser, pages, tmp_path):
    url = pages.add(
        """<a href=file>Header</a> <a href=file target=_blank>Tab</a>
        <a href='data:text/plain,a,b' download='../report.csv'>Attribute</a>""",
        {"file": attachment},
    )
    async with browser.session(Rules(origins=[url])) as session:
        session.save_files_in(tmp_path)
        await session.open(url)
        actions = [*map(Click, (await session.observe()).elements), Goto(f"{url}file")]
        outcomes = [await session.act(action) for action in actions]
    for outcome in outcomes:
        assert (outcome.error, outcome.page.url) == (None, url)
        assert outcome.notes[-1].endswith("report.csv was downloaded.")
        assert (tmp_path / outcome.screenshot).read_bytes().startswith(b"\xff\xd8")
    assert [path.read_text() for path in (tmp_path / "downloads").iterdir()] == ["a,b"] * 4


async def test_a_folder_that_cannot_be_written_costs_no_episode(visit_alone, tmp_path):
    page = await visit_alone("<a href=file>Get</a>", file=attachment)
    (tmp_path / "taken").touch()
    page.session.save_files_in(tmp_path / "taken")
    assert (await page.click("Get")).notes == ["The download of report.csv could not be saved."]


async def test_the_network_summary_has_no_queries_or_assets(visit):
    page = await visit(
        """<button onclick="new Image().src = 'pic';
        fetch('api?token=1', {method: 'PUT', body: 'x'})">Go</button>"""
    )
    (exchange,) = (await page.click("Go")).network
    assert (exchange.method, exchange.origin + exchange.path, exchange.status) == (
        "PUT",
        f"{page.url}api",
        404,
    )


async def test_a_site_that_is_down(visit_alone):
    async def hang_up(request):
        request.transport.close()
        return web.Response()

    page = await visit_alone("<a href=down>Link</a>", down=hang_up)
    assert (await page.click("Link")).notes == ["A page could not be loaded: net::ERR_EMPTY_RESPONSE."]
    assert "ERR_EMPTY_RESPONSE" in (await page.attempt(Goto(f"{page.url}down"))).error
    with pytest.raises(SiteError, match="could not be opened: net::ERR_EMPTY_RESPONSE"):
        await page.session.open(f"{page.url}down")


async def test_the_agent_is_told_of_a_blocked_write(visit_alone):
    page = await visit_alone(
        """<button onclick="fetch('save', {method: 'POST'})
        .finally(() => textContent = 'Saved')">Save</button>""",
        rules={"mode": "shadow"},
    )
    outcome = await page.click("Save")
    assert [event.kind for event in outcome.safety] == ["write"]
    assert outcome.notes[0].startswith(f"Blocked: POST {page.url}save was not sent")
    assert "refused" in (await page.attempt(Goto("chrome://version"))).error


async def test_a_secret_is_typed_but_never_seen(visit_alone, pages, tmp_path):
    secret = Secret(name="pin", value="s3cr3t-value", origin=pages.origins[0])
    page = await visit_alone(
        """<input aria-label=Pin oninput="out.textContent = document.title = location.hash = value;
        alert(value); fetch(value)"><p id=out></p>""",
        rules={"secrets": [secret]},
    )
    page.session.save_files_in(tmp_path)
    outcome = await page.do(Fill(page["Pin"].id, secret.placeholder))
    assert await page.session.page.title() == "s3cr3t-value"
    assert outcome.notes and outcome.network
    assert "s3cr3t" not in repr(outcome)
    assert outcome.screenshot is None


async def test_nothing_is_called_unchanged_if_another_write_was_sent(visit_alone, pages):
    page = await visit_alone(
        """<button onclick="navigator.sendBeacon('stats'); fetch('like', {method: 'POST'})">Like</button>""",
        rules={
            "mode": "controlled",
            "endpoints": [Endpoint("POST", Address.of(f"{pages.origins[0]}/*/like"))],
            "quota": 1,
        },
    )
    sent, refused = await page.click("Like"), await page.click("Like")
    assert "Nothing was changed" not in " ".join(sent.notes)
    assert "Nothing was changed" in refused.notes[0]
    assert f"{page.url}stats was not sent" in " ".join([*sent.notes, *refused.notes])


@pytest.mark.parametrize("show", ["p.type = 'text'", "p.outerHTML = `<input id=p value=${p.value}>`"])
async def test_a_revealed_password_is_in_no_text_or_screenshot(visit_alone, tmp_path, show):
    page = await visit_alone(
        f"""<input id=p type=password value=hunter2><button onclick="{show}">Show</button>"""
    )
    page.session.save_files_in(tmp_path)
    assert page.session.screenshot()
    outcome = await page.click("Show")
    assert "hunter2" not in repr(outcome)
    assert (page["p"].value, outcome.screenshot) == ("••••••••", None)


async def test_a_session_cookie_set_during_the_episode_is_concealed(visit_alone):
    async def log_in(_):
        response = web.Response(status=302, headers={"Location": "home;jsessionid=ABCDEF0123456789"})
        response.set_cookie("JSESSIONID", "ABCDEF0123456789")
        response.set_cookie("user", "administrator")
        return response

    home = {"home;jsessionid=ABCDEF0123456789": "<script>document.write(document.cookie)</script>"}
    page = await visit_alone("<a href=login>Log in</a>", login=log_in, **home)
    outcome = await page.click("Log in")
    assert "ABCDEF" not in repr(outcome)
    assert page.text == "JSESSIONID=[hidden]; user=administrator"
    assert outcome.network[-1].path.endswith("/home")

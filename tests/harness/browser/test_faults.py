import asyncio
from contextlib import suppress

import psutil
import pytest

from agent.actions.types import Click, NewTab, Noop
from agent.errors import BrowserError, SetupError
from harness.browser import Browser, BrowserSettings


@pytest.mark.parametrize("loop", ["for (;;);", "setTimeout(() => { for (;;); }, 50)"])
async def test_a_script_loop_costs_one_step(visit_alone, impatient, loop):
    page = await visit_alone(
        f"<button onclick='{loop}'>Spin</button><button onclick='document.title = 1'>Next</button>",
        browser=impatient,
    )
    outcome = await page.attempt(Click(page["Spin"].id))
    assert "stopped responding" in " ".join([outcome.error or "", *outcome.notes])
    assert (await page.click("Next")).page.title == "1"


async def test_a_page_that_keeps_hanging_costs_the_episode(visit_alone, impatient):
    page = await visit_alone(
        "<button onclick='setInterval(() => { for (;;); })'>Spin</button>", browser=impatient
    )
    with pytest.raises(BrowserError, match="keeps hanging"):
        for action in (Click(page["Spin"].id), Noop(), Noop()):
            await page.attempt(action)


async def test_a_loop_in_another_sites_frame_leaves_the_rest_usable(visit_alone, impatient):
    page = await visit_alone(
        "<iframe src={other}/spin></iframe><button onclick='document.title = 1'>Next</button>",
        browser=impatient,
        spin="<button onclick='for (;;);'>Spin</button>",
    )
    assert (await page.attempt(Click(page["Spin"].id))).error
    assert (await page.click("Next")).page.title == "1"


async def test_a_server_that_never_answers_costs_one_step(visit_alone, impatient):
    page = await visit_alone("<a href=hang>Link</a>", browser=impatient, hang=lambda _: asyncio.sleep(60))
    assert (await page.click("Link")).notes == ["The site did not answer within 3 s."]
    assert page.text == "Link"


async def processes_of(page):
    devtools = await page.session.context.browser.new_browser_cdp_session()
    return (await devtools.send("SystemInfo.getProcessInfo"))["processInfo"]


@pytest.mark.parametrize("kind", ["renderer", "browser"])
async def test_a_crash_costs_one_episode(visit_alone, impatient, kind):
    page = await visit_alone("Before", browser=impatient)
    for process in await processes_of(page):
        if process["type"] == kind:
            with suppress(psutil.NoSuchProcess):
                psutil.Process(process["id"]).kill()
    with pytest.raises(BrowserError, match="crashed"):
        await page.attempt(Noop())
    assert (await visit_alone("After", browser=impatient)).text == "After"


@pytest.mark.parametrize("during", ["a step", "a start"])
async def test_a_frozen_chromium_costs_one_episode(visit_alone, impatient, during):
    page = await visit_alone("Before", browser=impatient)
    (main,) = [psutil.Process(each["id"]) for each in await processes_of(page) if each["type"] == "browser"]
    main.suspend()
    try:
        async with asyncio.timeout(40):
            with pytest.raises(BrowserError):
                await (page.attempt(NewTab()) if during == "a step" else visit_alone("", browser=impatient))
            assert (await visit_alone("After", browser=impatient)).text == "After"
    finally:
        with suppress(psutil.NoSuchProcess):
            main.kill()


async def test_nothing_outlives_the_browser_and_screenshots_can_be_off(visit_alone, tmp_path):
    async with Browser(BrowserSettings(screenshots=False)) as browser:
        page = await visit_alone("Text", browser=browser)
        page.session.save_files_in(tmp_path)
        assert (await page.do(Noop(wait_ms=0))).screenshot is None
        processes = [psutil.Process(process["id"]) for process in await processes_of(page)]
    _, alive = psutil.wait_procs(processes, timeout=10)
    assert not [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]


async def test_a_wrong_executable_names_the_setting():
    with pytest.raises(SetupError, match=r"browser\.executable is /no/such/chromium"):
        await Browser(BrowserSettings(executable="/no/such/chromium")).__aenter__()

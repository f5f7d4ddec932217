import shutil

import pytest
from playwright.async_api import async_playwright, expect

from agent.page import PageDiff
from agent.page.changes import Listing
from agent.records import Comparison, Exchange, Rejection, SafetyEvent, Score
from agent.records.stored import PromptRecord
from harness.browser import BrowserSettings
from harness.browser.chromium import launch
from harness.reporting.web import traces
from tests.harness.reporting.stored_runs import StoredRun, candidate, clicks, report_on

MARKUP = "</script><img id=made src=x>\"'<!-- &amp; {{ 7 }} 日本"
PATIENCE = 30_000
CONTESTED = {
    "page": "[1] button 'Go'\n[2] button 'Cart'\n[3] button 'Go'\n[4] link 'Help'",
    "candidates": [
        candidate(1, 12, "Try this.", "Nothing happens.", 0),
        candidate(2, 5, "The cart.", "The cart opens.", 2, name="Cart"),
        candidate(3, 3, "Or this.", "A menu opens.", 1),
    ],
    "comparisons": [
        Comparison(round=0, shown=[1, 0], shares=[0.8, 0.2], reply="A is closer."),
        Comparison(round=1, shown=[2, 1], shares=None, reply="Hmm."),
    ],
    "pick": 1,
    "diff": PageDiff(url="http://shop.test/cart", appeared=Listing(count=3, lines=("heading 'Cart'",))),
    "prompts": [
        PromptRecord(role="policy", shared=0, rest="Goal\nPage\nChoose.", replies=["same", "same", "other"]),
        PromptRecord(role="ranker", shared=2, rest="Judge.", replies=["A"]),
    ],
    "screenshot": "files/a #1/000.jpg",
}


@pytest.fixture(scope="module")
async def context():
    expect.set_options(timeout=PATIENCE)
    async with async_playwright() as playwright:
        chromium = await launch(playwright, BrowserSettings())
        yield await chromium.new_context(offline=True)
        await chromium.close()


@pytest.fixture(scope="module")
async def picture(context):
    page = await context.new_page()
    return await page.screenshot(type="jpeg", clip={"x": 0, "y": 0, "width": 64, "height": 48})


@pytest.fixture
async def show(context):
    """`await show(folder, place)` opens a report, which must raise no error and ask no server."""
    page, faults = await context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))

    async def go(folder, place=""):
        await page.goto("about:blank")
        await page.goto((folder / "report.html").as_uri() + place)
        return page

    yield go
    await page.close()
    assert faults == []


@pytest.fixture
def run(tmp_path, picture):
    run = StoredRun(tmp_path / "run #1")
    (run.path / "files/a #1").mkdir(parents=True)
    (run.path / "files/a #1/000.jpg").write_bytes(picture)
    run.play("react", "cart", 0, clicks(9, 8, 7, 6), goal="Open the cart")
    run.play("bo5_state", "cart", 0, clicks(5), error_cause="site", error="Down.")
    run.play("bo5_state", "cart", 1, [*clicks(9), CONTESTED, *clicks(4)], goal="Open the cart")
    run.play("react", "map", 1, sites=("map",), goal="Find the park")
    run.play("bo5_state", "map", None, [], sites=("map",), error_cause="site", error="The map is down.")
    run.play("react", "wiki", 1, goal="Read the wiki")
    run.publish()
    return run


async def test_a_link_opens_a_step_with_all_that_decided_it(show, run, tmp_path):
    shutil.copy(run.path / "report.html", tmp_path)
    shutil.rmtree(run.path)
    page = await show(tmp_path, "#task=cart&arm=bo5_state&step=2")
    await expect(page.locator(".candidate .votes")).to_have_text(["12 votes", "5 votes", "3 votes"])
    await expect(page.locator(".candidate .score")).to_have_text(["score 0", "score 2", "score 1"])
    await expect(page.locator(".candidate .prediction").last).to_have_text("→ A menu opens.")
    await expect(page.locator(".candidate.picked code")).to_have_text("click('2') on button 'Cart'")
    await expect(page.locator(".predicted p")).to_have_text("The cart opens.")
    real = ["Real", "Now at http://shop.test/cart", "+ heading 'Cart'", "+ and 2 more"]
    await expect(page.locator(".real > *")).to_have_text(real)
    left, right = [await page.locator(side).bounding_box() for side in (".predicted", ".real")]
    assert left["y"] == right["y"] and left["x"] < right["x"]
    await expect(page.locator(".entrant.won")).to_have_text("2click('2') on button 'Cart'80%")
    await expect(page.locator(".round").last).to_contain_text("unreadable")
    await expect(page.locator(".page-text mark")).to_have_count(3)
    await expect(page.locator(".screenshot img")).to_have_js_property("naturalWidth", 64)
    await page.click("[data-card=Prompts] > summary")
    assert await page.locator(".prompt").all_text_contents() == ["Goal\nPage\nChoose.", "Goal\nPage\nJudge."]
    await expect(page.locator("[data-card=Prompts]")).to_contain_text("Reply, 2 times")


async def test_a_flipped_task_opens_both_arms_where_they_part(show, run):
    page = await show(run.path)
    await expect(page.locator(".plots svg")).to_have_count(4)
    await page.locator("details:has-text('Tasks that flipped') a").first.click()
    await expect(page.locator(".position")).to_have_text(["step 2 of 4", "step 2 of 3"])
    await expect(page.locator("#episode > header")).to_contain_text("The arms part at step 2")
    for _ in range(2):
        await page.keyboard.press("ArrowRight")
    await expect(page.locator(".position")).to_have_text(["step 4 of 4", "after 3 steps"])
    await page.reload()
    await expect(page.locator(".position")).to_have_text(["step 4 of 4", "after 3 steps"])
    await page.keyboard.press("p")
    await expect(page.locator(".position")).to_have_text(["step 2 of 4", "step 2 of 3"])
    await page.go_back()
    await expect(page.locator("#overview")).to_be_visible()


async def test_filters_and_keys(show, run):
    page = await show(run.path, "#view=traces")
    goals, title = page.locator("#tasks .goal"), page.locator("#episode h2")
    await expect(goals).to_have_text(["Open the cart", "Find the park", "Read the wiki"])
    await expect(page.locator(".pane")).to_have_attribute("data-arm", "bo5_state")
    await page.keyboard.press("a")
    await expect(page.locator(".pane")).to_have_attribute("data-arm", "react")
    await page.keyboard.press("c")
    await expect(page.locator(".pane")).to_have_count(2)
    await page.keyboard.press("j")
    await expect(title).to_have_text("Find the park")
    await expect(page.locator(".pane").last).to_contain_text("The map is down.")

    await page.select_option("[name=outcome]", "solved")
    await page.select_option("[name=only]", "react")
    await expect(goals).to_have_text(["Find the park", "Read the wiki"])
    await page.select_option("[name=site]", "shop")
    await expect(title).to_have_text("Read the wiki")
    page = await show(run.path, "#view=traces&outcome=arms+differ")
    await expect(goals).to_have_text(["Open the cart", "Find the park"])
    await page.keyboard.type("/PARK the")
    await expect(goals).to_have_text(["Find the park"])
    await page.keyboard.type("jk")
    await expect(page.locator("#episode")).to_have_text("No task matches.")


async def test_odd_addresses_and_the_theme(show, run):
    page = await show(run.path, "#task=cart&arm=nobody&vs=nobody&step=99")
    await expect(page.locator(".position")).to_have_text("after 3 steps")
    await page.click("#theme")
    await expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 24)")
    page = await show(run.path, "#task=gone")
    await expect(page.locator("#episode")).to_have_text("This report has no task gone.")


async def test_text_stays_text_everywhere(show, tmp_path):
    run = StoredRun(tmp_path / "run", [MARKUP, "react"], env=MARKUP)
    step = {
        **dict.fromkeys(("page", "url", "result", "error"), MARKUP),
        "candidates": [candidate(1, 1, MARKUP, MARKUP, 1, MARKUP)] * 2,
        "comparisons": [Comparison(round=0, shown=[0, 1], shares=[1, 0], reply=MARKUP)],
        "rejections": [Rejection(reply=MARKUP, reason=MARKUP)],
        "diff": PageDiff(url=MARKUP, alerts=Listing(count=1, lines=(MARKUP,))),
        "prompts": [PromptRecord(role=MARKUP, shared=0, rest=MARKUP, replies=[MARKUP])],
        "network": [Exchange(method="GET", origin=MARKUP, path=MARKUP, status=None)],
        "safety": [SafetyEvent(kind="write", method="POST", url=MARKUP, reason=MARKUP)],
        "screenshot": "../outside.jpg",
    }
    (tmp_path / "outside.jpg").write_text("Not the run's.")
    score = Score(value=1, evidence=MARKUP, flags=(MARKUP,))
    run.play(MARKUP, MARKUP, 1, [step], goal=MARKUP, sites=(MARKUP,), score=score, stop_action=MARKUP)
    run.play("react", MARKUP, None, goal=MARKUP, sites=(MARKUP,), error_cause="model", error=MARKUP)
    run.publish()
    page = await show(run.path)
    await page.locator("details:has-text('Tasks that flipped') a").first.click()
    for selector in ("#episode h2", ".page-text", ".predicted p", ".prompt"):
        await expect(page.locator(selector).first).to_have_text(MARKUP)
    await expect(page.locator("img, #made")).to_have_count(0)
    await page.keyboard.press("ArrowRight")
    await expect(page.locator("[data-card=Ending] pre.problem")).to_have_text(MARKUP)
    await expect(page.locator("img, #made")).to_have_count(0)


async def test_a_large_report_loads_episodes_and_screenshots_from_beside_it(show, run, tmp_path, monkeypatch):
    monkeypatch.setattr(traces, "EMBEDDED_STEP_BYTES", 0)
    other = StoredRun(tmp_path / "other", ["react"]).play_all(react="1" * 130)
    report_on(run, other, out=tmp_path / "both")
    assert 'id="trace-' not in (tmp_path / "both/report.html").read_text()
    page = await show(tmp_path / "both", "#task=cart&step=2")
    await expect(page.locator(".predicted p")).to_have_text("The cart opens.")
    await expect(page.locator(".screenshot img")).to_have_js_property("naturalWidth", 64)
    await expect(page.locator("#tasks > a")).to_have_count(100)
    await page.click("text=Show more")
    shutil.rmtree(tmp_path / "both" / traces.FOLDER)
    await page.locator("#tasks > a").nth(132).click()
    await expect(page.locator("#episode")).to_contain_text(
        "Keep the folder report_traces beside this report."
    )

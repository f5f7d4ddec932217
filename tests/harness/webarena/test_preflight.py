import math

import pytest

from agent.errors import SetupError
from harness.scheduling import ResetSettings


async def failures(env, browser):
    return {check.subject: check.detail for check in await env.preflight(browser) if not check.passed}


async def test_a_sound_deployment_passes_and_only_a_fuzzy_task_needs_the_grader(opened, sites, browser):
    sites["shopping_admin"].faults.add("one login")
    env, _ = await opened()

    checks = {check.subject: check for check in await env.preflight(browser)}

    logins = {f"{site} login" for site in ("shopping", "shopping_admin", "reddit", "gitlab")}
    assert checks.keys() == {"tasks", *sites.urls, *logins, "shopping REST", "grader"}
    assert [subject for subject, check in checks.items() if not check.passed] == ["grader"]
    assert "search and routing work" in checks["map"].detail
    assert "differs from the published file" in checks["tasks"].detail
    assert env.one_at_a_time == {"shopping_admin"}


async def test_admin_episodes_may_overlap_where_its_logins_coexist(opened, browser):
    env, _ = await opened(4)

    assert not await failures(env, browser)
    assert not env.one_at_a_time


@pytest.mark.parametrize(
    ("task", "site", "fault", "subject", "remedy"),
    [
        (125, "shopping", "empty categories", "shopping", "indexer:reindex"),
        (440, "shopping", "token", "shopping REST", "answered 500"),
        (4, "shopping_admin", "forced password change", "shopping_admin login", "password_is_forced"),
        (44, "gitlab", "other external URL", "gitlab", "links to http://elsewhere.test:8023"),
        (741, "map", "search", "map", "Nominatim"),
        (741, "map", "fossgis_osrm_car", "map", "car routing"),
    ],
)
async def test_a_known_fault_is_named(
    opened, sites, browser, monkeypatch, task, site, fault, subject, remedy
):
    if fault == "search":
        monkeypatch.setattr("harness.envs.webarena.deployment.health.SEARCH_SECONDS", 0.1)
    monkeypatch.setattr("harness.envs.webarena.deployment.health.ROUTE_SECONDS", 0.1)
    sites[site].faults.add(fault)
    env, _ = await opened(task)

    found = await failures(env, browser)

    assert found.keys() == {subject}
    assert remedy in found[subject]


async def test_a_redirect_to_another_address_is_named_and_not_followed(opened, sites, browser):
    sites["shopping"].moved_to = sites["wikipedia"].url
    env, _ = await opened(125)

    assert f"redirects to {sites['wikipedia'].url}" in (await failures(env, browser))["shopping"]
    assert not sites["wikipedia"].headers_seen


async def test_a_failing_site_is_told_from_a_refused_login(opened, sites, browser):
    sites["gitlab"].failures_left = math.inf
    sites["reddit"].account = ("MarvelsGrantMan136", "changed")
    env, _ = await opened(44, 401, patience=30)

    found = await failures(env, browser)

    assert found.keys() == {"gitlab", "reddit login"}
    assert "answered 502" in found["gitlab"]
    assert "WA_REDDIT_PASSWORD" in found["reddit login"]
    assert "test1234" not in found["reddit login"]
    assert sites["reddit"].login_attempts == 2


async def test_sites_that_stay_down_after_a_reset_stop_the_run(opened, sites):
    sites["gitlab"].failures_left = math.inf
    env, _ = await opened(44, reset=ResetSettings(timeout=0.1))

    with pytest.raises(SetupError, match=r"(?s)did not come back.*502"):
        await env.wait_until_ready()


@pytest.mark.parametrize("body", ["", "No such page"])
async def test_a_missing_page_is_reported_and_refuses_no_run(opened, sites, browser, body):
    # Signing in to the shop also ends on its front page.
    sites["shopping"].canned = dict.fromkeys(["/", "/beauty-personal-care.html"], (404, body))
    sites["map"].canned = {"/search": (404, body)}
    env, _ = await opened(125, 741)

    checks = {check.subject: check for check in await env.preflight(browser)}

    assert [check.detail for check in checks.values() if not check.passed] == []
    assert "no front page (404); catalogue untested" in checks["shopping"].detail
    assert "untested" in checks["map"].detail


async def test_only_a_site_that_a_reset_recreates_calls_for_one(opened, sites, browser):
    sites["gitlab"].failures_left = sites["map"].failures_left = math.inf
    env, _ = await opened(44, 741)

    assert (await failures(env, browser)).keys() == {"gitlab", "map"}
    assert env.sites_down == {"gitlab"}

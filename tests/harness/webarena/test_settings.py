import pytest

from agent.errors import SetupError
from harness.envs.webarena.deployment.sites import extra_headers, find_sites
from harness.envs.webarena.environment import WebArenaLite
from harness.scheduling import Deployed, ResetSettings, Resettable


@pytest.mark.parametrize(
    ("variable", "value", "url"),
    [
        ("SHOPPING", "http://shop.test:7770/", "http://shop.test:7770"),
        ("WA_SHOPPING", " HTTP://Shop.test:80// \r", "http://shop.test"),
        ("SHOPPING_ADMIN", "http://shop.test:7780/admin/", "http://shop.test:7780/admin"),
        ("SHOPPING_ADMIN", "http://shop.test:7780", "http://shop.test:7780/admin"),
        ("REDDIT", "http://forum.test/forums/all", "http://forum.test"),
        ("WA_GITLAB", "https://host.test/gitlab/explore/", "https://host.test/gitlab"),
        ("MAP", "http://map.test:3000/#map=7/42.896/-75.108", "http://map.test:3000"),
        ("WIKIPEDIA", "http://wiki.test/book/A/User:Guy/Landing", "http://wiki.test/book/A/User:Guy/Landing"),
    ],
)
def test_an_address_is_read_as_users_type_it(monkeypatch, variable, value, url):
    site = variable.removeprefix("WA_").lower()
    monkeypatch.setenv(variable, value)

    assert find_sites({}, [site]) == {site: url}


def test_the_settings_win_over_the_variables(monkeypatch):
    monkeypatch.setenv("WA_GITLAB", "http://old.test")

    assert find_sites({"GitLab": "http://new.test"}, ["gitlab"]) == {"gitlab": "http://new.test"}


def test_with_no_site_set_the_message_offers_other_ways():
    with pytest.raises(SetupError) as error:
        find_sites({}, ["shopping", "gitlab"])

    for part in ("export SHOPPING=", "export GITLAB=", "environment_docker", "+env=miniwob", "+env=gitea"):
        assert part in str(error.value)
    assert "REDDIT" not in str(error.value)


def test_a_site_that_is_not_deployed_matters_only_to_its_own_tasks(monkeypatch):
    monkeypatch.setenv("WA_GITLAB", "http://gitlab.test")
    monkeypatch.setenv("WA_MAP", "todo")

    assert find_sites({}, ["gitlab"]) == {"gitlab": "http://gitlab.test"}
    with pytest.raises(SetupError, match=r"(?s)WA_MAP must be a full URL.*env\.sites=\[gitlab\]"):
        find_sites({}, ["gitlab", "map"])


def test_a_misspelt_site_is_refused():
    with pytest.raises(SetupError, match=r"env\.urls\.forum is not a site"):
        find_sites({"forum": "http://forum.test"}, [])


def test_a_wrong_headers_file_is_refused_without_quoting_it(monkeypatch):
    monkeypatch.setenv("PW_EXTRA_HEADERS", '{"Authorization": "my-token"}')

    with pytest.raises(SetupError, match="PW_EXTRA_HEADERS must name a JSON file") as error:
        extra_headers(None)
    assert "my-token" not in str(error.value)


def test_browsergyms_reset_variable_is_the_default(monkeypatch):
    monkeypatch.setenv("WA_FULL_RESET", "http://reset.test:7565")

    assert WebArenaLite().reset.url.port == 7565
    assert WebArenaLite(reset=ResetSettings(command="true")).reset.url is None


async def test_tasks_carry_both_numbers_their_access_and_their_defects(opened):
    env, (reader, writer, late_reader) = await opened(741, 125, 673)

    assert (reader.id, reader.labels, reader.access) == ("125", {"lite": "5"}, "read")
    assert "disputes the reference" in reader.flags[0]
    assert (writer.sites, writer.access, writer.flags) == (("shopping", "reddit"), "write", ())
    assert late_reader.access == "read"
    assert isinstance(env, Deployed)
    assert isinstance(env, Resettable)


@pytest.mark.parametrize(
    ("selection", "ids"),
    [
        ({"ids": ("0", "6"), "numbering": "lite"}, ["4", "401"]),
        ({"sites": ("reddit", "shopping")}, ["125", "401", "440", "673"]),
        ({"sites": ("gitlab",), "count": 2}, ["44", "45"]),
    ],
)
async def test_tasks_are_selected_by_id_site_or_count(opened, selection, ids):
    _, tasks = await opened(**selection)

    assert [task.id for task in tasks] == ids


async def test_only_the_selected_tasks_need_their_sites(opened, sites):
    _, tasks = await opened(44, urls={"gitlab": sites["gitlab"].url})

    assert len(tasks) == 1
    with pytest.raises(SetupError, match="export REDDIT="):
        await opened(44, 401, urls={"gitlab": sites["gitlab"].url})

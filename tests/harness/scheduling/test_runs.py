"""Resets and locks, through whole runs."""

import json

import pytest
from aiohttp import web

from agent.errors import SetupError
from harness.running.store import RunFolder
from tests.harness.running.conftest import open_shop  # noqa: F401
from tests.support.runs import run_to_text


@pytest.fixture
async def shop(open_shop):  # noqa: F811
    return await open_shop(["Order", "Order"])


@pytest.mark.parametrize(
    "settings",
    [
        ["env.reset.command=true s3cr3t"],
        ["deployments.a.urls.shop={url}", "deployments.a.reset.url={url}/?token=s3cr3t"],
    ],
)
async def test_a_resets_credentials_are_not_saved(shop, settings):
    await run_to_text(*shop.line, "env.count=1", *(each.format(url=shop.site.url) for each in settings))

    assert "(not saved)" in (shop.out / "config.yaml").read_text()
    assert not any(b"s3cr3t" in file.read_bytes() for file in shop.out.rglob("*") if file.is_file())


async def test_writers_on_one_origin_take_turns_whatever_their_labels(shop):
    file = shop.folder / "tasks.json"
    first, second = json.loads(file.read_text())
    file.write_text(json.dumps([first | {"sites": ["Store"]}, second | {"sites": ["till"]}]))

    await run_to_text(*shop.line, "concurrency=2")

    one, two = sorted(RunFolder(shop.out).episodes(), key=lambda episode: episode.task)
    assert one.started + one.seconds <= two.started
    assert one.sites == ("store",)


@pytest.mark.parametrize("cured", [True, False])
async def test_sites_that_are_down_get_one_reset_before_the_run_is_refused(shop, serve, cured):
    async def front(request):
        return web.Response(status=200 if cured and shop.site.resets else 502, text="costs 12")

    url = await serve([web.get("/", front)])
    line = [*shop.line, "env.count=1", f"env.urls.shop={url}", f"env.reset.url={shop.site.url}"]
    if cured:
        await run_to_text(*line)
        assert [episode.score.value for episode in RunFolder(shop.out).episodes()] == [1]
    else:
        with pytest.raises(SetupError, match="answered 502"):
            await run_to_text(*line)
    assert shop.site.resets == 1

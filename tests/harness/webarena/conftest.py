import json
from contextlib import AsyncExitStack

import pytest

from harness.envs.webarena.deployment.sites import DESCRIPTIONS
from harness.envs.webarena.environment import WebArenaLite
from tests.support.webarena_sites import StandIns

ANSWER = {"eval_types": ["string_match"], "reference_answers": {"exact_match": "yes"}}
FUZZY = {"eval_types": ["string_match"], "reference_answers": {"fuzzy_match": ["yes"]}}


def one_change(url):
    locator = "document.querySelector('#changes').textContent"
    check = {"url": url, "locator": locator, "required_contents": {"exact_match": "1 changes"}}
    return {"eval_types": ["program_html"], "program_html": [check]}


TASKS = {
    4: (["shopping_admin"], ANSWER),
    7: (["map"], FUZZY),
    44: (["gitlab"], ANSWER),
    45: (["gitlab"], ANSWER),
    46: (["gitlab"], ANSWER),
    125: (["shopping"], ANSWER),
    401: (["reddit"], one_change("__REDDIT__/user")),
    440: (["shopping"], one_change("func:shopping_get_latest_order_url()")),
    470: (["shopping_admin"], one_change("__SHOPPING_ADMIN__/order")),
    673: (["shopping", "reddit"], one_change("__REDDIT__/f/games")),
    741: (["map", "wikipedia"], ANSWER),
}


@pytest.fixture(autouse=True)
def no_user_settings(monkeypatch, tmp_path):
    for site in map(str.upper, DESCRIPTIONS):
        for name in (site, f"WA_{site}", f"WA_{site}_PASSWORD", "WA_FULL_RESET", "PW_EXTRA_HEADERS"):
            monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")


@pytest.fixture
def task_file(tmp_path):
    tasks = [
        {
            "task_id": index,
            "old_task_id": number,
            "sites": sites,
            "intent": f"Do task {number}",
            "start_url": f"__{sites[0].upper()}__",
            "eval": checks,
        }
        for index, (number, (sites, checks)) in enumerate(TASKS.items())
    ]
    path = tmp_path / "tasks.json"
    path.write_text(json.dumps(tasks))
    return path


@pytest.fixture
async def sites():
    async with StandIns() as started:
        yield started


@pytest.fixture
async def opened(sites, task_file, browser):
    """`await opened(*ids, **settings)` gives an open environment and its tasks."""
    async with AsyncExitStack() as stack:

        async def open_env(*ids, **settings):
            defaults = {"file": task_file, "urls": sites.urls, "patience": 0, "ids": tuple(map(str, ids))}
            env = WebArenaLite(**defaults | settings)
            return env, await stack.enter_async_context(env.open(browser, 0))

        yield open_env

import asyncio
import json
import re

import pytest

from agent.errors import SetupError
from harness.config.assembly import Assembly
from harness.executors.deployments import deal, open_lanes
from harness.running.store import RunFolder
from tests.support.model_server import prompt_of
from tests.support.runs import configure, run_to_text


def answers(shop):
    episodes = RunFolder(shop.out).episodes()
    return {(each.arm, each.task): re.search(r"\d+", each.stop_action)[0] for each in episodes}


def on(name, site, reset=True):
    return [f"deployments.{name}.urls.shop={site.url}", *[f"deployments.{name}.reset.url={site.url}"] * reset]


async def test_arms_write_at_once_each_on_its_own_deployment(open_shop):
    shop = await open_shop(["Order", "Order"])
    other = await shop.another_site()
    writing, both = set(), asyncio.Event()

    async def wait_for_the_other_arm(body):
        writing.add(other.url in prompt_of(body))
        if len(writing) == 2:
            both.set()
        await both.wait()

    shop.interfere = wait_for_the_other_arm
    await run_to_text(*shop.line, "arms=[react,vote]", *on("a", shop.site), *on("b", other))
    assert answers(shop) == {(arm, str(n)): str(n + 1) for arm in ("react", "vote") for n in range(2)}
    assert [(site.orders, site.resets) for site in (shop.site, other)] == [(2, 1), (2, 1)]
    assert "vote" not in (shop.out / "deployments/a/schedule.jsonl").read_text()
    assert "vote" in (shop.out / "deployments/b/schedule.jsonl").read_text()


async def test_a_deployment_that_awaits_a_reset_by_hand_holds_up_no_other(open_shop):
    shop = await open_shop(["Order"])
    other = await shop.another_site()
    line = [*shop.line, "arms=[react,bo5,vote]", *on("a", shop.site, reset=False), *on("b", other)]
    with pytest.raises(SetupError, match="On the deployment a: The sites need a reset") as stop:
        await run_to_text(*line)
    assert answers(shop).keys() == {("react", "0"), ("bo5", "0")}
    shop.site.orders = 0
    await run_to_text(*line, re.search(r"deployments\.a\.reset\.done=\w+", str(stop.value))[0])
    assert list(answers(shop).values()) == ["1"] * 3


async def test_deployments_that_would_disturb_each_other_are_refused(open_shop):
    shop = await open_shop(["Order"])
    other = await shop.another_site()
    apart = [*on("a", shop.site), *on("b", other)]
    mistakes = {
        f"deployments.b.urls.shop={shop.site.url}/": f"a and b share {shop.site.url}",
        f"deployments.b.reset.url={shop.site.url}": "a and b have the same reset",
        f"env.reset.url={shop.site.url}": "Each deployment has its own reset",
        "deployments.b.reset.uri=x": "Did you mean deployments.b.reset.url",
    }
    for mistake, message in mistakes.items():
        with pytest.raises(SetupError, match=message):
            await run_to_text(*shop.line, *apart, mistake)
    with pytest.raises(SetupError, match="takes no deployments"):
        await run_to_text("+env=miniwob", "models=openai", *apart, f"out={shop.out}")
    assert not shop.out.exists()


def test_an_arm_keeps_its_deployment_when_others_come_and_go():
    assert deal(["a", "b"], ["x", "y", "z"], ["x", "y", "z"]) == {"a": ["x", "z"], "b": ["y"]}
    assert deal(["a", "b"], ["w", "y"], ["x", "y", "z", "w"]) == {"b": ["w", "y"]}


async def test_webarena_deployments_may_share_only_the_sites_that_never_change(tmp_path):
    task = {"task_id": 1, "intent": "Look", "sites": ["gitlab", "map"], "start_url": "__GITLAB__"}
    check = {"eval_types": ["string_match"], "reference_answers": {"exact_match": "a"}}
    (tmp_path / "tasks.json").write_text(json.dumps([task | {"eval": check}]))
    line = ["+env=webarena_lite", f"env.file={tmp_path}/tasks.json", "env.urls.map=http://127.0.0.1:1"]
    line += [f"deployments.{name}.urls.gitlab=http://127.0.0.1:{port}" for name, port in (("a", 2), ("b", 3))]
    async with open_lanes(Assembly(configure(*line), tmp_path), None, tmp_path) as lanes:
        assert [lane.assembly.env.addresses["gitlab"][-1] for lane in lanes.values()] == ["2", "3"]
    shared = Assembly(configure(*line, "env.urls.reddit=http://127.0.0.1:4"), tmp_path)
    with pytest.raises(SetupError, match=r"share http://127\.0\.0\.1:4\."):
        async with open_lanes(shared, None, tmp_path):
            pass

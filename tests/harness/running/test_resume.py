import inspect
import sys
from dataclasses import dataclass
from pkgutil import resolve_name

import pytest
import yaml

from agent.errors import SetupError
from harness.config.assembly import Assembly
from harness.config.compose import compose_config
from harness.config.groups import choices
from harness.envs.miniwob import MiniWoB
from harness.learning.evaluating.revisit import environment_of
from harness.running import runner
from harness.running.resume import config_to_save, manifest_to_save
from harness.running.store import RunFolder
from tests.support.runs import configure, run_to_text, summary_of

MINIWOB = "+env=miniwob models=openai"
TASKS = "+env=tasks env.file=a.json models=openai"
SITE = "+env=site env.url=http://127.0.0.1:1 env.goal=Look"


@dataclass
class Own(MiniWoB):
    file: str = "a"
    port: int = 1
    free_on_resume = ("port",)


@pytest.fixture
def save(tmp_path):
    """`save(line)` does to the folder what a run with that command line would."""

    def save(line):
        assembly, folder = Assembly(configure(*line.split()), tmp_path), RunFolder(tmp_path)
        names = {role: role for role in assembly.models}
        folder.describe(config_to_save(assembly, folder), manifest_to_save(assembly, folder, names, ""))

    return save


def test_a_saved_environment_opens_again_without_its_reset(save, tmp_path):
    save(f"{TASKS} env.reset.url=http://127.0.0.1:1")
    assert environment_of(RunFolder(tmp_path)).file.name == "a.json"


@pytest.mark.parametrize(
    ("line", "change"),
    [
        (MINIWOB, "env.tasks=all env.instances=3 concurrency=2 executor=ray ray.workers=2 cache=c"),
        (MINIWOB, "limits.run_dollars=9 models.policy.base_url=http://127.0.0.1:1 browser.screenshots=false"),
        (MINIWOB, "arms=[vote] models.policy.price={prompt:1,completion:1}"),
        (f"{MINIWOB} arms=react", "arms=[react,bo5] models.ranker.name=other"),
        (TASKS, "env.file=b.json env.ids=1 env.urls.shop=http://127.0.0.1:1 env.reset.done=r1"),
        ("+env=gitea models=openai", "env.count=9 env.templates=x"),
        ("+env=webarena_lite", "env.numbering=lite env.sites=map deployments.b.urls.map=http://127.0.0.1:1"),
    ],
)
def test_what_changes_no_result_may_change(save, tmp_path, line, change):
    save(line)
    before = RunFolder(tmp_path).config()
    save(f"{line} {change}")
    after = RunFolder(tmp_path).config()
    assert after != before
    assert after["arms"].keys() >= before["arms"].keys()


@pytest.mark.parametrize(
    ("line", "change", "keys"),
    [
        (MINIWOB, "seed=1 max_steps=3 env.split=train", ["env.split", "max_steps", "seed"]),
        (f"{MINIWOB} arms=bo5", "policy.samples=3", ["arms.bo5.policy.samples"]),
        (MINIWOB, "models.ranker.name=other limits.repeats=9", ["limits.repeats", "models.ranker.name"]),
        (MINIWOB, "models.policy.extra_body.effort=low", ["models.policy.extra_body.effort"]),
        (
            f"{MINIWOB} models.policy.extra_body.effort=low",
            "models.policy.extra_body.effort=high",
            ["models.policy.extra_body.effort"],
        ),
        (TASKS, "env.profile=webarena grader.name=other", ["env.profile", "grader.name"]),
        (SITE, "env.url=http://127.0.0.1:2 env.goal=Buy", ["env.goal", "env.url"]),
        (f"{MINIWOB} env._target_=own.Own", "env.file=b env.port=2", ["env.file"]),
    ],
)
def test_what_changes_results_is_refused_by_name(save, tmp_path, monkeypatch, line, change, keys):
    monkeypatch.setitem(sys.modules, "own", sys.modules[__name__])
    save(line)
    before = RunFolder(tmp_path).config()
    with pytest.raises(SetupError) as refusal:
        save(f"{line} {change}")
    assert sorted(row.split(":")[0].strip() for row in str(refusal.value).splitlines()[1:-1]) == keys
    assert RunFolder(tmp_path).config() == before


@pytest.mark.parametrize("env", choices("env"))
def test_every_environment_has_the_keys_that_are_free_in_it(env):
    kind = resolve_name(compose_config([f"+env={env}"])["env"]["_target_"])
    assert set(kind.free_on_resume) <= inspect.signature(kind).parameters.keys()


@pytest.mark.parametrize("change", ["limits.repeats=9", "env.split=train", "policy.top_p=0.5"])
def test_a_setting_from_a_later_release_blocks_only_once_it_is_set(save, tmp_path, change):
    line = f"{MINIWOB} arms=bo5"
    save(line)
    older = RunFolder(tmp_path).config()
    del older["limits"]["repeats"], older["env"]["split"], older["arms"]["bo5"]["policy"]["top_p"]
    del older["grader"]
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(older))
    with pytest.raises(SetupError, match=f"{change.split('=')[0]}: was not set"):
        save(f"{line} {change}")
    save(line)


async def test_arms_and_tasks_can_be_added_but_a_played_task_cannot_be_edited(open_shop):
    shop = await open_shop(["Mug"])
    await run_to_text(*shop.line)
    shop.write_tasks(["Mug", "Cup"])
    await run_to_text(*shop.line, "arms=[react,vote]")
    assert sorted(shop.tasks_asked()) == ["0"] * 4 + ["1"] * 4
    assert [arm["episodes"] for arm in summary_of(shop.out)["arms"].values()] == [2, 2]
    shop.write_tasks(["Mug", "List"])
    with pytest.raises(SetupError, match="edited after this run played them: 1"):
        await run_to_text(*shop.line, "arms=bo5")
    assert list(RunFolder(shop.out).config()["arms"]) == ["react", "vote"]


async def test_a_run_that_took_the_folder_during_the_preflight_is_noticed(open_shop, monkeypatch):
    shop = await open_shop(["Mug"])
    preflight = runner.preflight

    async def overtaken(*arguments):
        monkeypatch.setattr(runner, "preflight", preflight)
        assert not shop.out.exists()
        await run_to_text(*shop.line, "seed=1")
        return await preflight(*arguments)

    monkeypatch.setattr(runner, "preflight", overtaken)
    with pytest.raises(SetupError, match="seed: was 1, now 0"):
        await run_to_text(*shop.line)

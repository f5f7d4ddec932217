import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.errors import SetupError
from harness.config.assembly import Assembly
from harness.config.compose import apply_overrides
from harness.config.groups import choices
from rankers import BestOfN, Knockout, LLMJudge, RandomPick
from rankers.cross_encoder import CrossEncoderJudge
from tests.support.runs import configure
from world_model.memory import write_memory


def assemble(*overrides, folders=()):
    return Assembly(configure(*overrides, folders=folders), folder=None)


def test_each_shipped_arm_is_what_its_name_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_memory(tmp_path / "results" / "memory.jsonl", [], ["nothing"], {})
    with_a_policy = [arm for arm in choices("arms") if arm != "ranker_alone"]
    agents = assemble("+env=miniwob", "models=openai", f"arms=[{','.join(with_a_policy)}]").agents
    assert [agents[f"bo{count}_state"].policy.settings.candidates for count in (2, 5, 10)] == [2, 5, 10]
    assert [name for name, agent in agents.items() if agent.gate < 1] == ["gated_state"]
    made = {
        name: (
            agent.policy.settings.samples,
            bool(agent.world_model),
            agent.ranker and type(agent.ranker),
            agent.shuffle_predictions,
        )
        for name, agent in agents.items()
    }
    assert made == {
        "react": (1, False, None, False),
        "vote": (20, False, None, False),
        "random": (20, False, RandomPick, False),
        "bo5": (20, False, BestOfN, False),
        "bo5_state": (20, True, BestOfN, False),
        **dict.fromkeys(
            ["bo2_state", "bo10_state", "gated_state", "model_state"], (20, True, BestOfN, False)
        ),
        "shuffled_state": (20, True, BestOfN, True),
        "tournament_state": (20, True, Knockout, False),
        "memory_state": (20, True, BestOfN, False),
        "peek_state": (20, True, BestOfN, False),
        "webworld_state": (20, True, BestOfN, False),
        "webarbiter": (20, False, Knockout, False),
        "webarbiter_state": (20, True, Knockout, False),
        "surfprm": (20, False, Knockout, False),
        "surfprm_state": (20, True, Knockout, False),
    }


def test_an_environment_picks_its_models_and_the_user_overrules_it():
    assert configure("+env=miniwob").models.policy.provider == "local"
    assert configure("+env=webarena_lite").models.policy.name == "gpt-4o"
    assert list(configure("+env=webarena_lite").arms) == ["react", "bo5", "bo5_state"]
    for models in ("local", "openai", "vllm", "litellm"):
        config = configure("env=MiniWoB", f"models={models}", "arms=bo5,react")
        assert (config.models.policy.provider, list(config.arms)) == (models, ["bo5", "react"])
        assert config.grader.name == "gpt-4o"


@pytest.mark.parametrize(("name", "thoughts"), [("webarbiter", True), ("surfprm", False)])
def test_a_published_ranker_judges_for_gpt_4o(name, thoughts):
    agent = assemble("+env=miniwob", f"models={name}", f"arms=[react,{name}]").agents[name]
    judge = agent.ranker.judge
    assert agent.policy.model.settings.name == "gpt-4o"
    assert judge.model.settings.provider == "vllm" and name in judge.model.settings.name.lower()
    assert (judge.layout.thoughts, judge.layout.budget) == (thoughts, 8192)


def test_one_role_can_be_changed_by_itself():
    assert isinstance(assemble("+env=miniwob").agents["bo5"].ranker.judge, CrossEncoderJudge)
    agent = assemble(
        "+env=miniwob", "models.ranker.provider=vllm", "models.ranker.name=Qwen/Qwen3-8B"
    ).agents["bo5"]
    assert isinstance(agent.ranker.judge, LLMJudge)
    assert agent.policy.model.settings.brief and not agent.ranker.judge.model.settings.brief


def test_an_arms_own_policy_settings_outrank_the_runs():
    config = configure("+env=miniwob", "policy.samples=8", "arms.bo5.policy.candidates=2")
    assert [config.policy_of(arm).samples for arm in config.arms] == [1, 8, 8]
    assert [config.policy_of(arm).candidates for arm in config.arms] == [5, 2, 5]


@pytest.mark.parametrize(
    ("overrides", "says"),
    [
        ("", r"\+env=gitea, \+env=miniwob"),
        ("+env=miniwb", "Did you mean miniwob"),
        ("+env=miniwob arms=[react,bo_5]", "Did you mean bo5"),
        ("+env=miniwob max_step=3", "Did you mean max_steps"),
        ("+env=miniwob +concurency=3", "Did you mean concurrency"),
        ("+env=miniwob samples=3", "Did you mean policy.samples"),
        ("+env=miniwob model=openai", "Did you mean models"),
        ("+env=miniwob models.polcy.name=x", "Did you mean models.policy"),
        ("+env=miniwob models.policy.nmae=x", "Did you mean models.policy.name"),
        ("+env=miniwob env.task=all", "Did you mean env.tasks"),
        ("+env=miniwob arms.bo5.ranker.both_order=true", "Did you mean arms.bo5.ranker.both_orders"),
        ("+env=miniwob arms.bo55.policy.samples=2", "Did you mean bo5"),
        ("+env=miniwob arms.bo5.ranker._target_=nowhere.Ranker", "cannot be imported"),
        ("+env=miniwob arms.bo5.ranker._target_=argparse.Namespace", "no Ranker; it needs rank"),
        ("+env=miniwob models.policy.provider=cross_encoder", "needs a language model"),
        ("+env=miniwob concurrency=0", "concurrency: .*greater than 0"),
        ("+env=miniwob models.policy.api_key=sk-1", "Keys stay out of config"),
        ("+env=miniwob models.policy.api_key_env=sk-1", "not the key itself"),
        ("+env=miniwob models.policy.base_url=localhost:80a", "not an address"),
        ("+env=miniwob models=openai models.policy.adapter=lora", "only provider=local"),
        ("+env=miniwob seed", "key=value"),
        ("+env=tasks", "env.file"),
    ],
)
def test_a_mistake_is_refused_with_its_remedy(overrides, says):
    with pytest.raises(SetupError, match=says):
        assemble(*overrides.split())


@settings(max_examples=30)
@given(st.text(alphabet="ab ,='\"${}[]():\\#&"))
def test_a_goal_is_taken_as_typed(goal):
    assert apply_overrides({}, [f"env.goal={goal}"]) == {"env": {"goal": goal}}


@pytest.mark.parametrize("key", ["file", "record", "har", "storage_state", "binary"])
def test_a_path_is_taken_as_typed(key):
    assert apply_overrides({}, [f"env.{key}=a,2024"]) == {"env": {key: "a,2024"}}


def test_a_users_file_as_windows_saves_it(tmp_path):
    (tmp_path / "arms").mkdir()
    (tmp_path / "arms/mine.yaml").write_bytes(
        b"\xef\xbb\xbf\r\nmine:\r\n  ranker:\r\n    _target_: rankers.RoundRobin\r\n"
    )
    assert list(assemble("+env=miniwob", "arms=[react,mine]", folders=[tmp_path]).agents) == ["react", "mine"]


PLUGINS = """
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from somewhere import Unimported

class Lazy:
    def __init__(self, judge: Unimported, weight: float = 1, other: Unimported = None):
        self.weight = weight
    async def rank(self, situation, candidates): ...

class Blocking:
    def rank(self, situation, candidates): ...
"""


def test_a_users_class_and_arm_file_are_checked(tmp_path, monkeypatch):
    (tmp_path / "my_plugins.py").write_text(PLUGINS)
    monkeypatch.syspath_prepend(tmp_path)
    ranker = "arms.bo5.ranker"
    lazy = assemble("+env=miniwob", f"{ranker}._target_=my_plugins.Lazy", f"{ranker}.weight='2'")
    assert lazy.agents["bo5"].ranker.weight == 2
    with pytest.raises(SetupError, match="must be an `async def`"):
        assemble("+env=miniwob", f"{ranker}._target_=my_plugins.Blocking")
    (tmp_path / "arms").mkdir()
    for name, says in [("mine", "`mine:`, as its top key"), ("bo5", "another name")]:
        (tmp_path / f"arms/{name}.yaml").write_text("bo5: {}")
        with pytest.raises(SetupError, match=says):
            assemble("+env=miniwob", f"arms=[{name}]", folders=[tmp_path])


def test_credentials_in_extra_fields_are_not_saved():
    saved = assemble("+env=miniwob", "models.policy.extra_body={top_k: 5, aws_secret_access_key: hush}").saved
    assert saved["models"]["policy"]["extra_body"] == {"top_k": 5, "aws_secret_access_key": "***"}


def command(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)


def test_help_lists_the_choices_without_importing_anything_heavy():
    shown = command("-X", "importtime", "-m", "harness.run", "--help")
    assert "tournament_state" in shown.stdout
    assert not any(name in shown.stderr for name in ("pydantic", "hydra", "playwright", "numpy"))


def test_a_mistake_exits_with_a_message_and_no_traceback():
    refused = command("-m", "harness.run")
    assert refused.returncode == 1
    assert refused.stderr.startswith("Error: Say which environment")


def test_another_agent_package_in_the_current_folder_is_named(tmp_path):
    (tmp_path / "agent").mkdir()
    (tmp_path / "agent/__init__.py").write_text("raise ImportError")
    refused = command("-m", "harness.run", "+env=miniwob", cwd=tmp_path)
    assert refused.returncode == 1
    assert "agent/__init__.py shadows" in refused.stderr


def test_a_trained_stack_takes_only_the_roles_that_the_user_leaves(tmp_path):
    def stacked(*overrides):
        return configure("+env=gitea", f"trained={tmp_path}/", "arms=[bo5_state,model_state]", *overrides)

    whole = stacked()
    assert whole.models.policy.adapter == f"{tmp_path}/policy" and whole.policy.copying
    assert whole.arms["bo5_state"].world_model["file"] == f"{tmp_path}/memory.jsonl"
    assert whole.arms["model_state"].world_model == {"_target_": "world_model.LLMWorldModel"}

    mixed = stacked("models.policy.name=big", "models.ranker.adapter=mine", "models.world_model.adapter=mine")
    assert (mixed.models.policy.adapter, mixed.policy.copying) == (None, False)
    assert (mixed.models.ranker.adapter, mixed.models.ranker.state_adapter) == ("mine", None)
    assert mixed.arms["bo5_state"] == mixed.arms["model_state"]

    peeking = stacked("arms.bo5_state.world_model._target_=world_model.Peek")
    assert peeking.arms["bo5_state"].world_model == {"_target_": "world_model.Peek"}
    with pytest.raises(SetupError, match="is no folder"):
        configure("+env=gitea", "trained=absent")
    with pytest.raises(SetupError, match="goes with models=local"):
        stacked("models=openai")


def test_the_packaged_stack_is_the_default_on_its_own_sites_alone():
    for site in ("gitea", "miniwob"):
        config = configure(f"+env={site}")
        assert all(model.is_trained for _, model in config.models)
        assert config.arms["bo5_state"].world_model["site"] == site
    elsewhere = configure("+env=site", "env.url=example.com", "env.goal=Look", "models=local")
    assert elsewhere.models == configure("+env=gitea", "trained=null").models
    assert not any(model.adapter for _, model in elsewhere.models) and not elsewhere.policy.copying


def test_what_a_users_file_says_of_a_model_outranks_the_stack(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/mine.yaml").write_text(
        "# @package _global_\ndefaults: [local, _self_]\n"
        "models: {policy: {name: big}, ranker: {vote_weight: 2}}"
    )
    models = configure("+env=miniwob", "models=mine", folders=[tmp_path]).models
    assert (models.policy.name, models.policy.adapter) == ("big", None)
    assert (models.ranker.vote_weight, models.ranker.adapter) == (2, "pkg:agent/trained/ranker")


def test_only_a_cross_encoder_is_given_every_action():
    assert assemble("+env=miniwob", "arms=ranker_alone").roles == {"ranker_alone": ["ranker"]}
    with pytest.raises(SetupError, match="needs a cross-encoder"):
        assemble("+env=miniwob", "models=openai", "arms=ranker_alone")


def test_an_adapter_is_found_in_a_package_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def world_model(place):
        return configure("+env=gitea", f"models.world_model.adapter={place}").models.world_model

    assert world_model("pkg:agent/trained/world-model/").is_trained
    with pytest.raises(SetupError, match="not in an installed package"):
        assert world_model("pkg:no_such_package/world-model").is_trained

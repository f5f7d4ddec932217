import json
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from agent.errors import SetupError
from agent.models.local import LocalBackend
from agent.models.local.conversion import cache
from agent.models.messages import Message, Request
from harness.learning.recipes import recipe_of
from tests.agent.local.tiny_models import save_model
from tests.support import forge
from tests.support.recipes import command
from tests.world_model.test_branching import mined


@pytest.fixture
def line(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.chdir(tmp_path)
    mined(tmp_path / "data", forge.tours(["a/b", "c/d"]))
    return [
        *("recipe=world_model", "data=data", "out=out", f"base={save_model(tmp_path / 'tiny')}"),
        "supervised={steps: 4, batch: 2, micro_batch: 2, checkpoint_steps: 2}",
        "grpo={steps: 2, batch: 1, max_tokens: 8, learning_rate: 0.01}",
    ]


def moved(one, other):
    return any(not np.array_equal(one[name], other[name]) for name in one)


async def first_words(name, adapter=None):
    backend = LocalBackend(name, adapter, threads=1)
    completion = await backend.complete(Request([Message("user", "Hello")], 1, top_logprobs=5))
    await backend.close()
    return completion.first_token_logprobs


async def test_both_stages_move_the_weights_and_the_result_loads(line, tmp_path, monkeypatch, scripted):
    # A random model never writes the tag, so its replies are taken whole, and the judge goes by their text.
    monkeypatch.setattr("world_model.training.tagged", lambda reply, tag: reply)
    judge, server = await scripted(lambda body: f"<answer>{'AB'[len(str(body)) % 2]}</answer>")
    await command(
        "train", *line, f"matcher={{provider: openai, name: scripted, base_url: '{judge.settings.base_url}'}}"
    )

    warm, final = (load_file(f"out/{stage}/adapter_model.safetensors") for stage in ("supervised", "grpo"))
    assert all(weights.any() for name, weights in warm.items() if "lora_B" in name)
    assert moved(warm, final) and len(server.requests) > 8
    logged = json.loads((tmp_path / "out/grpo/training.json").read_text())["log"][0]
    assert logged["reward"] == pytest.approx(
        logged["rewards/match/mean"] + 0.4 * logged["rewards/format/mean"]
    )
    assert await first_words("tiny", "out/grpo") != await first_words("tiny")


async def test_grpo_that_reads_a_prompt_once_trains_as_trls_does(line, monkeypatch):
    from harness.learning.training import driver

    monkeypatch.setattr(driver, "_has_bfloat16", lambda: False)
    reinforce = driver.Driver.reinforce

    def length(completions, **_):
        return [float(len(each[0]["content"])) for each in completions]

    monkeypatch.setattr(driver.Driver, "reinforce", lambda *given: reinforce(*given[:-1], {length: 1.0}))
    line += ["supervised.steps=0", "grpo.steps=3", "grpo.batch=2", "grpo.temperature=0.7"]
    await command("train", *line, "out=own")
    monkeypatch.setattr(driver, "CPUGRPOTrainer", driver.GRPOTrainer)
    await command("train", *line, "out=trl")

    own, trl = (json.loads(Path(out, "grpo/training.json").read_text())["log"][2] for out in ("own", "trl"))
    for figure in ("kl", "entropy", "grad_norm"):
        assert own[figure] == pytest.approx(trl[figure], rel=0.01) and own[figure] > 0


async def test_full_weights_resume_from_a_checkpoint_to_the_same_result(line, tmp_path, monkeypatch):
    from harness.learning.training import driver

    line += ["lora_rank=null", "grpo.steps=0", "target=page"]
    await command("train", *line, "out=whole")

    def cut(self, args, state, *_, **__):
        if state.global_step == 3:
            raise SetupError("Cut off.")

    with monkeypatch.context() as patch, pytest.raises(SetupError, match="Cut off"):
        patch.setattr(driver._Log, "on_step_end", cut, raising=False)
        await command("train", *line)
    with pytest.raises(SetupError, match="seed: was 0, now 1"):
        await command("train", *line, "seed=1")
    assert "checkpoint-2" in await command("train", *line)
    assert "finished earlier" in await command("train", *line)

    base, whole, resumed = (
        load_file(f"{each}/model.safetensors") for each in ("tiny", "whole/supervised", "out/supervised")
    )
    assert moved(base, whole) and all(np.allclose(whole[name], resumed[name], atol=1e-6) for name in whole)
    assert await first_words("out/supervised") != await first_words("tiny")


def test_the_papers_config_is_the_papers_and_trl_knows_its_arguments():
    from trl import GRPOConfig

    recipe = recipe_of("train", ["recipe=world_model_8b"])
    assert (recipe.grpo.completions, recipe.grpo.kl, recipe.grpo.temperature) == (8, 0.04, 1)
    assert recipe.grpo.arguments.keys() <= GRPOConfig.__dataclass_fields__.keys()

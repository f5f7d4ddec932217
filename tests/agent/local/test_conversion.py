import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from agent.errors import SetupError
from agent.models.local import CrossEncoder, LocalBackend
from agent.models.local.conversion.cache import converted
from agent.models.local.conversion.checkpoint import Checkpoint
from agent.models.local.conversion.llama import build_llama
from agent.models.local.decoder import Decoder
from agent.models.local.prefix_tree import PrefixTree
from tests.agent.local.tiny_models import save_adapter, save_model

pytestmark = pytest.mark.usefixtures("own_cache")

LLAMA3 = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}


def graph_of(model, adapter=None):
    return converted(Checkpoint(Path(model)), build_llama, adapter and Path(adapter))


# The expected logits are from transformers 5.27 and PEFT 0.22 in float32, on the same files.
@pytest.mark.parametrize(
    ("model", "adapter", "expected"),
    [
        ({}, None, [0.76, -1.61, 2.64, -0.98, 0.48, -1.61]),
        ({"rope_theta": 50.0}, None, [-1.53, -0.56, -1.03, 1.14, -0.03, 0.39]),
        ({"rope_parameters": {"rope_theta": 50.0}}, None, [-1.53, -0.56, -1.03, 1.14, -0.03, 0.39]),
        ({"rope_scaling": LLAMA3}, None, [0.51, -1.5, 2.67, -0.38, 1.02, -1.52]),
        ({"model_type": "qwen2"}, None, [0.85, 0.99, 0.16, 1.03, 0.14, -0.94]),
        ({"model_type": "qwen3"}, None, [0.08, -0.07, 1.83, 0.03, 1.77, 0.14]),
        ({}, {}, [0.62, -0.96, -0.61, 0.55, 1.14, 0.29]),
        ({}, {"use_rslora": True}, [0.46, 0.46, 0.06, -0.04, 0.45, -0.05]),
    ],
)
def test_logits_match_transformers_and_peft(tmp_path, model, adapter, expected):
    adapter = None if adapter is None else save_adapter(tmp_path / "adapter", **adapter)
    tree = PrefixTree(Decoder(graph_of(save_model(tmp_path / "model", **model), adapter), 1), capacity=1000)
    assert tree.advance([range(2, 102)])[0].logits[:6] == pytest.approx(expected, abs=0.12)


def test_converts_once_even_when_asked_at_once(tiny):
    builds = []

    def build(*arguments):
        builds.append(1)
        build_llama(*arguments)

    with ThreadPoolExecutor(4) as pool:
        graphs = set(pool.map(lambda _: converted(Checkpoint(Path(tiny)), build), range(4)))
    assert (len(builds), len(graphs)) == (1, 1)


async def test_an_interrupted_conversion_is_done_again(tiny, own_cache):
    def interrupted(*arguments):
        build_llama(*arguments)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        converted(Checkpoint(Path(tiny)), interrupted)
    assert [folder.suffix for folder in own_cache.iterdir() if folder.is_dir()] == [".partial"]
    await LocalBackend(tiny).check()
    assert [folder.suffix for folder in own_cache.iterdir() if folder.is_dir()] == [""]


def test_retraining_in_place_is_noticed(tiny, tmp_path):
    graphs = {graph_of(tiny, save_adapter(tmp_path / "adapter", seed=seed)) for seed in (1, 2)}
    graphs |= {graph_of(tiny), graph_of(save_model(Path(tiny), seed=5))}
    assert len(graphs) == 4


async def test_files_as_people_save_them(tiny):
    config = Path(tiny, "config.json")
    config.write_text(json.dumps(json.loads(config.read_text()), indent=1), "utf-8-sig", newline="\r\n")
    Path(tiny, "model.safetensors").rename(Path(tiny, "model-1-of-1.safetensors"))
    index = {"weight_map": {"lm_head.weight": "model-1-of-1.safetensors"}}
    Path(tiny, "model.safetensors.index.json").write_text(json.dumps(index))
    assert await LocalBackend(f"{tiny}/").check() == f"{tiny}/"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "gpt2"}, "is a gpt2 model"),
        ({"rope_scaling": {"type": "yarn"}}, "yarn"),
        ({"hidden_act": "gelu"}, "gelu"),
        ({"quantization_config": {"bits": 4}}, "quantization_config"),
        ({"num_hidden_layers": 3}, "lack model.layers.2"),
    ],
)
async def test_unsupported_models_are_refused(tmp_path, config, message):
    with pytest.raises(SetupError, match=message):
        await LocalBackend(save_model(tmp_path / "model", **config)).check()


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "has no model.safetensors"),
        ("model.safetensors", "cut short", "Cannot read the weights"),
        ("config.json", "{", "Cannot read .*config.json"),
        ("config.json", '{"model_type": "llama"}', "config.json lacks"),
        ("chat_template.jinja", None, "no chat template"),
        ("chat_template.jinja", "{% generate %}", "chat template"),
        ("chat_template.jinja", "{{ raise_exception('No system role') }}", "No system role"),
    ],
)
async def test_damaged_models_are_refused(tiny, file, content, message):
    Path(tiny, file).unlink()
    if content:
        Path(tiny, file).write_text(content)
    with pytest.raises(SetupError, match=message):
        await LocalBackend(tiny).check()


@pytest.mark.parametrize(
    ("adapter", "message"),
    [
        ({"use_dora": True}, "use_dora"),
        ({"alpha_pattern": {"q_proj": 8}}, "alpha_pattern"),
        ({"layers": 3}, "does not fit this model at model.layers.2"),
        ({"projections": {"self_attn.q_proj": (32, 32)}}, "does not fit this model at .*q_proj"),
    ],
)
async def test_wrong_adapters_are_refused(tiny, tmp_path, adapter, message):
    with pytest.raises(SetupError, match=message):
        await LocalBackend(tiny, save_adapter(tmp_path / "adapter", **adapter)).check()


async def test_wrong_names_are_refused(tiny, tmp_path):
    with pytest.raises(SetupError, match="is not a folder"):
        await LocalBackend(str(tmp_path / "absent")).check()
    with pytest.raises(SetupError, match=r"has no adapter_config\.json"):
        await LocalBackend(tiny, str(tmp_path / "absent")).check()
    with pytest.raises(SetupError, match="only bert"):
        await CrossEncoder(tiny).check()
    with pytest.raises(SetupError, match="threads=0"):
        LocalBackend(tiny, threads=0)

"""The graph of a Llama-style decoder. Its caller gives positions and a mask, so tokens may form a tree."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto

from agent.errors import SetupError
from agent.models.local.conversion.checkpoint import Floats, Tensors
from agent.models.local.conversion.graph import CONTRIB, Graph

MODEL_TYPES = ("llama", "qwen2", "qwen3")


def build_llama(graph: Graph, config: Mapping[str, Any], tensors: Tensors) -> None:
    for option in ("quantization_config", "use_sliding_window"):
        if config.get(option):
            raise _unsupported(option)
    if config.get("hidden_act", "silu") != "silu":
        raise _unsupported(config["hidden_act"])
    _Llama(graph, config, tensors).build()


class _Llama:
    def __init__(self, graph: Graph, config: Mapping[str, Any], tensors: Tensors) -> None:
        self.graph, self.config, self.tensors = graph, config, tensors
        self.heads: int = config["num_attention_heads"]
        self.kv_heads: int = config.get("num_key_value_heads") or self.heads
        self.head_width: int = config.get("head_dim") or config["hidden_size"] // self.heads
        self.tokens = graph.input("tokens", np.int64, [1, "new"])
        positions = graph.input("positions", np.float32, [1, "new", 1])
        self.mask = graph.input("mask", np.float32, [1, 1, "new", "total"])
        self.total = graph.input("total", np.int32, [1])
        self.wanted = graph.input("wanted", np.int64, ["rows"])
        self.last = graph.op("Sub", self.total, np.int32(1))
        angles = graph.op("Mul", positions, _frequencies(config, self.head_width))
        self.turn = graph.op("Cos", angles), graph.op("Sin", angles)
        self.outputs: dict[str, str] = {}

    def build(self) -> None:
        graph = self.graph
        table = self.tensors.read("model.embed_tokens.weight").astype(np.float16)
        state = graph.op("Cast", graph.op("Gather", table, self.tokens), to=TensorProto.FLOAT)
        for index in range(self.config["num_hidden_layers"]):
            layer = f"model.layers.{index}"
            normed = self.norm(state, f"{layer}.input_layernorm")
            state = graph.op("Add", state, self.attention(normed, f"{layer}.self_attn", index))
            normed = self.norm(state, f"{layer}.post_attention_layernorm")
            state = graph.op("Add", state, self.feed_forward(normed, f"{layer}.mlp"))
        state = self.norm(graph.op("Gather", state, self.wanted, axis=1), "model.norm")
        tied = self.config.get("tie_word_embeddings") and "lm_head.weight" not in self.tensors.names
        [logits] = self.project(state, "model.embed_tokens" if tied else "lm_head")
        graph.save({"logits": logits, **self.outputs})

    def attention(self, state: str, name: str, index: int) -> str:
        query, key, value = self.project(state, *(f"{name}.{part}_proj" for part in "qkv"))
        shape: list[int | str] = [1, self.kv_heads, "capacity", self.head_width]
        mixed, self.outputs[f"present_keys_{index}"], self.outputs[f"present_values_{index}"] = (
            self.graph.ops(
                3,
                "GroupQueryAttention",
                self.rotate(query, f"{name}.q_norm", self.heads),
                self.rotate(key, f"{name}.k_norm", self.kv_heads),
                value,
                self.graph.input(f"past_keys_{index}", np.float32, shape),
                self.graph.input(f"past_values_{index}", np.float32, shape),
                self.last,
                self.total,
                *[""] * 3,  # Its own rotary embedding, which cannot place a tree's tokens.
                self.mask,
                num_heads=self.heads,
                kv_num_heads=self.kv_heads,
                domain=CONTRIB,
            )
        )
        return self.project(mixed, f"{name}.o_proj")[0]

    def rotate(self, value: str, norm: str, heads: int) -> str:
        if f"{norm}.weight" in self.tensors.names:
            value = self.norm(self.graph.reshape(value, -1, self.head_width), norm)
            value = self.graph.reshape(value, 1, -1, heads * self.head_width)
        return self.graph.op("RotaryEmbedding", value, *self.turn, num_heads=heads)

    def feed_forward(self, state: str, name: str) -> str:
        gate, up = self.project(state, f"{name}.gate_proj", f"{name}.up_proj")
        silu = self.graph.op("QuickGelu", gate, alpha=1.0, domain=CONTRIB)
        return self.project(self.graph.op("Mul", silu, up), f"{name}.down_proj")[0]

    def norm(self, state: str, name: str) -> str:
        weight = self.tensors.read(f"{name}.weight")
        return self.graph.op("RMSNormalization", state, weight, epsilon=float(self.config["rms_norm_eps"]))

    def project(self, state: str, *names: str) -> list[str]:
        """Linear layers that read the same value, as one product."""
        weights = [self.tensors.read(f"{name}.weight") for name in names]
        result = self.graph.int8_linear(state, np.concatenate(weights))
        if f"{names[0]}.bias" in self.tensors.names:
            result = self.graph.op(
                "Add", result, np.concatenate([self.tensors.read(f"{name}.bias") for name in names])
            )
        if len(names) == 1:
            return [result]
        return self.graph.ops(
            len(names), "Split", result, np.array([len(weight) for weight in weights]), axis=-1
        )


def _frequencies(config: Mapping[str, Any], head_width: int) -> Floats:
    # transformers 4 and 5 save these under different keys.
    rope = {**config, **(config.get("rope_scaling") or config.get("rope_parameters") or {})}
    frequencies = rope.get("rope_theta", 10_000) ** (-np.arange(0, head_width, 2) / head_width)
    kind = rope.get("rope_type", rope.get("type", "default"))
    if kind == "llama3":
        turns = rope["original_max_position_embeddings"] * frequencies / (2 * np.pi)
        frequencies *= np.interp(
            turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [1 / rope["factor"], 1]
        )
    elif kind != "default":
        raise _unsupported(f"{kind} position scaling")
    return np.asarray(frequencies, dtype=np.float32)


def _unsupported(feature: str) -> SetupError:
    return SetupError(f"models=local cannot run a model that uses {feature}. Serve it and use models=vllm.")

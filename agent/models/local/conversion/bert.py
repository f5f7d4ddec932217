"""The graph of a BERT sequence classifier that gives one score, for one sequence at a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from agent.errors import SetupError
from agent.models.local.conversion.checkpoint import Tensors
from agent.models.local.conversion.graph import CONTRIB, Graph

MODEL_TYPES = ("bert",)


def build_bert(graph: Graph, config: Mapping[str, Any], tensors: Tensors) -> None:
    plain = config["hidden_act"] == "gelu" and config.get("position_embedding_type", "absolute") == "absolute"
    if not plain or "classifier.weight" not in tensors.names or len(tensors.read("classifier.weight")) != 1:
        raise SetupError(
            "A cross-encoder must be a standard BertForSequenceClassification with one label, "
            "such as cross-encoder/ms-marco-MiniLM-L6-v2."
        )
    _Bert(graph, config, tensors).build()


class _Bert:
    def __init__(self, graph: Graph, config: Mapping[str, Any], tensors: Tensors) -> None:
        self.graph, self.config, self.tensors = graph, config, tensors

    def build(self) -> None:
        graph = self.graph
        word, segment, position = (self.embedding(kind) for kind in ("word", "token_type", "position"))
        state = self.add_and_norm(graph.op("Add", word, segment), position, "bert.embeddings")
        *earlier, last = (f"bert.encoder.layer.{index}" for index in range(self.config["num_hidden_layers"]))
        for name in earlier:
            state = self.layer(state, state, name)
        # The score reads the first token alone, so the last layer can skip the others.
        first = self.layer(graph.op("Gather", state, np.array([0]), axis=1), state, last)
        pooled = graph.op("Tanh", self.linear(first, "bert.pooler.dense"))
        graph.save({"score": self.linear(pooled, "classifier")})

    def embedding(self, kind: str) -> str:
        table = self.tensors.read(f"bert.embeddings.{kind}_embeddings.weight")
        return self.graph.op("Gather", table, self.graph.input(kind, np.int64, [1, "tokens"]))

    def layer(self, state: str, context: str, name: str) -> str:
        mixed = self.graph.op(
            "MultiHeadAttention",
            self.linear(state, f"{name}.attention.self.query"),
            self.linear(context, f"{name}.attention.self.key"),
            self.linear(context, f"{name}.attention.self.value"),
            num_heads=self.config["num_attention_heads"],
            domain=CONTRIB,
        )
        state = self.add_and_norm(
            state, self.linear(mixed, f"{name}.attention.output.dense"), f"{name}.attention.output"
        )
        wide = self.graph.op("Gelu", self.linear(state, f"{name}.intermediate.dense"))
        return self.add_and_norm(state, self.linear(wide, f"{name}.output.dense"), f"{name}.output")

    def linear(self, state: str, name: str) -> str:
        product = self.graph.op("MatMul", state, self.tensors.read(f"{name}.weight").T)
        return self.graph.op("Add", product, self.tensors.read(f"{name}.bias"))

    def add_and_norm(self, state: str, update: str, name: str) -> str:
        weight, bias = (self.tensors.read(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        total = self.graph.op("Add", state, update)
        return self.graph.op(
            "LayerNormalization", total, weight, bias, epsilon=float(self.config["layer_norm_eps"])
        )

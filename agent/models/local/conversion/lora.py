"""Merging a PEFT LoRA adapter into a model's weights."""

import math
from pathlib import Path

from agent.errors import SetupError
from agent.models.local.conversion.checkpoint import Floats, JsonFile, Tensors

_PREFIX = "base_model.model."
# Each of these changes the arithmetic, so ignoring one would give a wrong model without a word.
_VARIANTS = [
    "use_dora",
    "use_qalora",
    "rank_pattern",
    "alpha_pattern",
    "layer_replication",
    "alora_invocation_tokens",
]


def adapter_files(folder: Path) -> list[Path]:
    files = [folder / "adapter_config.json", folder / "adapter_model.safetensors"]
    if missing := [file.name for file in files if not file.is_file()]:
        raise SetupError(f"{folder} has no {' or '.join(missing)}. Name a folder that PEFT saved a LoRA in.")
    return files


class Merged(Tensors):
    """A model's tensors, each with the adapter's update added."""

    def __init__(self, files: list[Path], adapter: Path) -> None:
        super().__init__(files)
        config_file, weight_file = adapter_files(adapter)
        config = JsonFile(config_file)
        self._adapter = adapter
        self._factors = Tensors([weight_file])
        unsupported = [option for option in _VARIANTS if config.get(option)]
        unsupported += [
            name for name in self._factors.names if not name.endswith((".lora_A.weight", ".lora_B.weight"))
        ]
        if unsupported:
            raise SetupError(
                f"{adapter} is not a plain LoRA of linear layers: it has {unsupported[0]}. "
                "Merge it with PEFT's merge_and_unload, and name the saved model instead."
            )
        self._scale: float = config["lora_alpha"] / (
            math.sqrt(config["r"]) if config.get("use_rslora") else config["r"]
        )
        self._layers = {name.removeprefix(_PREFIX).rpartition(".lora_")[0] for name in self._factors.names}
        for layer in self._layers:
            if f"{layer}.weight" not in self.names:
                raise self._misfit(layer)

    def read(self, name: str) -> Floats:
        weight = super().read(name)
        layer = name.removesuffix(".weight")
        if layer not in self._layers:
            return weight
        down, up = (self._factors.read(f"{_PREFIX}{layer}.lora_{factor}.weight") for factor in "AB")
        if (len(up), down.shape[1]) != weight.shape:
            raise self._misfit(layer)
        merged: Floats = weight + self._scale * (up @ down)
        return merged

    def _misfit(self, layer: str) -> SetupError:
        return SetupError(
            f"The adapter {self._adapter} does not fit this model at {layer}. Name its base model."
        )

"""Finding a model's files, on disk or on the Hugging Face hub, and reading them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import httpx2
import ml_dtypes  # noqa: F401 (importing it teaches NumPy bfloat16, which most checkpoints use)
import numpy as np
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from agent.errors import SetupError

Floats = NDArray[np.float32]

_DESCRIPTIONS = [
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
    "model.safetensors.index.json",
]
_WEIGHTS = "model*.safetensors"


class JsonFile(dict[str, Any]):
    """A JSON object that names its file when it cannot be read or lacks a key."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            super().__init__(json.loads(path.read_bytes()))
        except (OSError, TypeError, ValueError) as error:
            raise SetupError(f"Cannot read {path} ({error}). Save or download it again.") from error

    def __missing__(self, key: str) -> NoReturn:
        raise SetupError(f"{self._path} lacks {key}. Save or download it again.")


class Tensors:
    """The tensors in some safetensors files, read one at a time."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._folder = files[0].parent
        try:
            opened: list[Any] = [safe_open(file, framework="numpy") for file in files]
        except (OSError, SafetensorError) as error:
            raise SetupError(
                f"Cannot read the weights in {self._folder} ({error}). Save or download them again."
            ) from error
        self._files = {name: file for file in opened for name in file.keys()}  # noqa: SIM118 (not a dict)
        self.names = self._files.keys()

    def read(self, name: str) -> Floats:
        if name not in self.names:
            raise SetupError(f"The weights in {self._folder} lack {name}. Name a whole, unquantised model.")
        return np.asarray(self._files[name].get_tensor(name), dtype=np.float32)


@dataclass(frozen=True)
class Checkpoint:
    """A folder in the layout of transformers' `save_pretrained`."""

    folder: Path

    @property
    def config(self) -> dict[str, Any]:
        return JsonFile(self.folder / "config.json")

    @property
    def weight_files(self) -> list[Path]:
        index = self.folder / "model.safetensors.index.json"
        names = set(JsonFile(index)["weight_map"].values()) if index.exists() else {"model.safetensors"}
        return [self.folder / name for name in sorted(names)]

    def missing(self) -> list[str]:
        required = [self.folder / "config.json", self.folder / "tokenizer.json", *self.weight_files]
        return [file.name for file in required if not file.exists()]

    def tokenizer(self) -> Tokenizer:
        """One that reads a special token's spelling as plain text."""
        tokenizer = Tokenizer.from_str(json.dumps(JsonFile(self.folder / "tokenizer.json")))
        tokenizer.encode_special_tokens = True
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer


def find_checkpoint(name: str, model_types: Sequence[str]) -> Checkpoint:
    """`name` is a folder or a hub id. A model that is already downloaded needs no network."""
    folder = Path(name).expanduser()
    checkpoint = Checkpoint(folder.resolve()) if folder.is_dir() else _from_hub(name, model_types)
    if missing := checkpoint.missing():
        raise SetupError(
            f"{name} has no {', '.join(missing)}. Name a model that was saved with its tokenizer, "
            "as safetensors. A LoRA folder goes in `adapter`."
        )
    _require_type(name, checkpoint, model_types)
    return checkpoint


def _from_hub(name: str, model_types: Sequence[str]) -> Checkpoint:
    def fetch(files: list[str], local_files_only: bool = False) -> Checkpoint:
        return Checkpoint(
            Path(snapshot_download(name, allow_patterns=files, local_files_only=local_files_only))
        )

    everything = [*_DESCRIPTIONS, _WEIGHTS]
    try:
        with suppress(LocalEntryNotFoundError):
            cached = fetch(everything, local_files_only=True)
            if not cached.missing():
                return cached
        # The weights come last: none are fetched in vain, and their presence marks a finished download.
        _require_type(name, fetch(_DESCRIPTIONS), model_types)
        return fetch(everything)
    except (HFValidationError, OSError, httpx2.HTTPError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise SetupError(
            f"{name} is not a folder, and could not be downloaded from the Hugging Face hub ({reason}). "
            "Check the name and the network. A gated model needs HF_TOKEN."
        ) from error


def _require_type(name: str, checkpoint: Checkpoint, model_types: Sequence[str]) -> None:
    found = checkpoint.config.get("model_type")
    if found not in model_types:
        raise SetupError(
            f"{name} is a {found} model, but this role runs only {', '.join(model_types)} models locally. "
            "Name one of those, or serve it and use models=vllm."
        )

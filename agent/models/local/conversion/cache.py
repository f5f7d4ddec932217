"""Converting each model once."""

import hashlib
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from agent.errors import SetupError
from agent.models.local.conversion.checkpoint import Checkpoint, Tensors
from agent.models.local.conversion.graph import GRAPH_FILE, Graph
from agent.models.local.conversion.lora import Merged, adapter_files

Builder = Callable[[Graph, Mapping[str, Any], Tensors], None]


def converted(checkpoint: Checkpoint, build: Builder, adapter: Path | None = None) -> Path:
    """The model's graph file. It appears whole or not at all, even when several processes ask at once."""
    files = checkpoint.weight_files
    cache = user_cache_path("forelook") / "models"
    folder = cache / _fingerprint(checkpoint, adapter)
    if (folder / GRAPH_FILE).exists():
        return folder / GRAPH_FILE
    tensors = Merged(files, adapter) if adapter else Tensors(files)
    draft = folder.with_suffix(".partial")
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not (folder / GRAPH_FILE).exists():
                for leftover in (draft, folder):
                    shutil.rmtree(leftover, ignore_errors=True)
                draft.mkdir()
                build(Graph(draft), checkpoint.config, tensors)
                draft.rename(folder)
    except OSError as error:
        raise SetupError(f"Cannot write to {cache} ({error}). Make room, or set XDG_CACHE_HOME.") from error
    return folder / GRAPH_FILE


def _fingerprint(checkpoint: Checkpoint, adapter: Path | None) -> str:
    """Changes with the weights, the adapter, and the code that converts them."""
    digest = hashlib.sha256()
    small = [*sorted(Path(__file__).parent.glob("*.py")), checkpoint.folder / "config.json"]
    for file in small + (adapter_files(adapter) if adapter else []):
        digest.update(file.read_bytes())
    for file in checkpoint.weight_files:
        status = file.stat()
        digest.update(repr((str(file.resolve()), status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()[:24]

"""The backend behind `models=local`."""

from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from agent.models.local.runtime import compute, thread_count
from agent.models.messages import Completion, Request
from agent.places import located

if TYPE_CHECKING:
    from agent.models.local.engine import Engine


class LocalBackend:
    """`name` is a hub id or a folder, and `adapter` a PEFT LoRA folder. Equal backends share one copy."""

    def __init__(self, name: str, adapter: str | None = None, threads: int | None = None) -> None:
        self._load = partial(_load, name, located(adapter) if adapter else None, thread_count(threads))
        self._name = self._label = name
        self._adapter = adapter
        self._engine: Engine | None = None

    async def check(self) -> str:
        await self._ready()
        return self._label

    async def complete(self, request: Request) -> Completion:
        engine = await self._ready()
        generation = await engine.generate(request)
        return Completion(generation.texts, self._label, generation.usage, generation.first_token_logprobs)

    async def close(self) -> None:
        self._engine = None

    async def _ready(self) -> Engine:
        if self._engine is None:
            self._engine = await compute(self._load)
            self._label = label_of(self._name, self._adapter)
        return self._engine


def label_of(name: str, adapter: str | None) -> str:
    """With a hash, so that no reply cache or resumed run takes a retrained adapter for the old one."""
    if not adapter:
        return name
    from agent.models.local.conversion.lora import adapter_files

    files = adapter_files(located(adapter))
    return f"{name}+{adapter}@{sha256(b''.join(file.read_bytes() for file in files)).hexdigest()[:8]}"


def _load(name: str, adapter: Path | None, threads: int) -> Engine:
    from agent.models.local.engine import load_engine

    return load_engine(name, adapter, threads)

"""The backend behind `models=local`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from agent.models.local.runtime import compute, thread_count
from agent.models.messages import Completion, Request

if TYPE_CHECKING:
    from agent.models.local.engine import Engine


class LocalBackend:
    """`name` is a hub id or a folder, and `adapter` a PEFT LoRA folder. Equal backends share one copy."""

    def __init__(self, name: str, adapter: str | None = None, threads: int | None = None) -> None:
        self._load = partial(
            _load, name, Path(adapter).expanduser() if adapter else None, thread_count(threads)
        )
        self._label = f"{name}+{adapter}" if adapter else name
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

    async def _ready(self) -> "Engine":
        if self._engine is None:
            self._engine = await compute(self._load)
        return self._engine


def _load(name: str, adapter: Path | None, threads: int) -> "Engine":
    from agent.models.local.engine import load_engine

    return load_engine(name, adapter, threads)

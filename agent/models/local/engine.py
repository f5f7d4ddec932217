"""One loaded language model, serving every role and episode that names it."""

import asyncio
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

from rapidfuzz.distance import Prefix

from agent.models.local.chat import Chat
from agent.models.local.conversion.cache import converted
from agent.models.local.conversion.checkpoint import find_checkpoint
from agent.models.local.conversion.llama import MODEL_TYPES, build_llama
from agent.models.local.decoder import Decoder
from agent.models.local.generation import Generation
from agent.models.local.prefix_tree import PrefixTree
from agent.models.local.runtime import compute
from agent.models.messages import Request

_CACHE_BYTES = 2**30
_BATCH_TOKENS = 2048
"""Distinct prompt tokens in a batch. Past this, attending to other prompts costs more than batching saves."""

_loaded: WeakValueDictionary[Path, Engine] = WeakValueDictionary()


def load_engine(name: str, adapter: Path | None, threads: int) -> Engine:
    checkpoint = find_checkpoint(name, MODEL_TYPES)
    graph = converted(checkpoint, build_llama, adapter)
    engine = _loaded.get(graph)
    if engine is None:
        engine = _loaded[graph] = Engine(Chat(checkpoint), Decoder(graph, threads))
    return engine


class Engine:
    def __init__(self, chat: Chat, decoder: Decoder) -> None:
        self._chat = chat
        self._tree = PrefixTree(decoder, capacity=_CACHE_BYTES // decoder.bytes_per_token)
        self._waiting: dict[Generation, asyncio.Future[None]] = {}
        self._driver: asyncio.Task[None] | None = None

    async def generate(self, request: Request) -> Generation:
        generation = await compute(partial(self._begin, request))
        if generation.branches:
            finished = self._waiting[generation] = asyncio.get_running_loop().create_future()
            if self._driver is None or self._driver.done():
                self._driver = asyncio.create_task(self._drive())
            try:
                await finished
            finally:
                del self._waiting[generation]
        return generation

    def _begin(self, request: Request) -> Generation:
        return Generation(
            request, self._chat.prompt(request.messages, request.max_tokens), self._chat.vocabulary
        )

    async def _drive(self) -> None:
        """Requests join and leave between passes."""
        while queue := [generation for generation, finished in self._waiting.items() if not finished.done()]:
            batch = _next_batch(queue)
            failure = None
            try:
                await compute(partial(self._step, batch))
            except Exception as error:  # noqa: BLE001 (raised again in each caller, who would otherwise hang)
                failure = error
            for generation in batch:
                finished = self._waiting.get(generation)
                if finished is None or finished.done():
                    continue
                if failure:
                    finished.set_exception(failure)
                elif not generation.branches:
                    finished.set_result(None)

    def _step(self, batch: Sequence[Generation]) -> None:
        rows = [(generation, branch) for generation in batch for branch in generation.branches]
        texts = [generation.prompt + branch.tokens for generation, branch in rows]
        for row, progress in self._tree.advance(texts).items():
            generation, branch = rows[row]
            generation.cached_tokens = min(generation.cached_tokens, progress.reused)
            if progress.logits is not None:
                generation.extend(branch, progress.logits)


def _next_batch(queue: Sequence[Generation]) -> list[Generation]:
    """The oldest request, and the later ones that fit beside it."""
    batch = [queue[0]]
    room = max(_BATCH_TOKENS - len(queue[0].prompt), _BATCH_TOKENS // 8)
    for generation in queue[1:]:
        shared = max(Prefix.similarity(generation.prompt, other.prompt) for other in batch)
        room -= len(generation.prompt) - shared
        if room < 0:
            break
        batch.append(generation)
    return batch

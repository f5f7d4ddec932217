"""A BERT classifier that scores pairs of texts."""

from collections.abc import Sequence
from functools import partial

from agent.models.local.backend import label_of
from agent.models.local.runtime import compute, open_session, thread_count
from agent.models.local.text import valid_unicode
from agent.places import located

_CHARACTERS_PER_TOKEN = 100
"""WordPiece reads a longer word as one unknown token. Text past this many a token is never split."""
_PAIRS_PER_TURN = 16


class CrossEncoder:
    """`name` is a hub id or a folder, and `adapter` a PEFT LoRA folder."""

    def __init__(self, name: str, adapter: str | None = None, threads: int | None = None) -> None:
        self._name, self._adapter = name, adapter
        self._threads = thread_count(threads)
        self._classifier: _Classifier | None = None

    async def check(self) -> str:
        await compute(self._ready)
        return label_of(self._name, self._adapter)

    async def score(self, pairs: Sequence[tuple[str, str]]) -> tuple[list[float], int]:
        """Each pair's logit, and the tokens read. A pair past the model's limit is cut, longer text first."""
        results = []
        for start in range(0, len(pairs), _PAIRS_PER_TURN):
            results += await compute(partial(self._score, pairs[start : start + _PAIRS_PER_TURN]))
        return [logit for logit, _ in results], sum(tokens for _, tokens in results)

    async def close(self) -> None:
        self._classifier = None

    def _score(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, int]]:
        classifier = self._ready()
        return [classifier.score(pair) for pair in pairs]

    def _ready(self) -> _Classifier:
        if self._classifier is None:
            self._classifier = _Classifier(self._name, self._adapter, self._threads)
        return self._classifier


class _Classifier:
    def __init__(self, name: str, adapter: str | None, threads: int) -> None:
        from agent.models.local.conversion.bert import MODEL_TYPES, build_bert
        from agent.models.local.conversion.cache import converted
        from agent.models.local.conversion.checkpoint import find_checkpoint

        checkpoint = find_checkpoint(name, MODEL_TYPES)
        self._limit: int = checkpoint.config["max_position_embeddings"]
        self._tokenizer = checkpoint.tokenizer()
        self._tokenizer.enable_truncation(self._limit)
        graph = converted(checkpoint, build_bert, located(adapter) if adapter else None)
        self._session = open_session(graph, threads)

    def score(self, pair: tuple[str, str]) -> tuple[float, int]:
        first, second = (valid_unicode(text[: self._limit * _CHARACTERS_PER_TOKEN]) for text in pair)
        tokens = self._tokenizer.encode(first, second)
        inputs = {
            "word": [tokens.ids],
            "token_type": [tokens.type_ids],
            "position": [list(range(len(tokens)))],
        }
        return self._session.run(None, inputs)[0].item(), len(tokens)

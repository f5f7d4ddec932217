"""A small cross-encoder as the judge, for machines that cannot afford a language model."""

from asyncio import Lock
from collections.abc import Sequence
from time import perf_counter
from weakref import WeakKeyDictionary

import numpy as np

from agent.models.local import CrossEncoder
from agent.models.settings import ModelSettings
from agent.page import Page
from agent.protocols import Candidate
from agent.records import Span, Usage
from agent.records.accounts import report
from agent.situation import Situation
from rankers.judge import Verdict
from rankers.passages import pairs


class CrossEncoderJudge:
    def __init__(self, settings: ModelSettings) -> None:
        self._name, self._vote_weight = settings.name, settings.vote_weight
        self._readers = [_Reader(settings)]
        """The last is for candidates with predictions."""
        if settings.state_adapter:
            self._readers.append(_Reader(settings.model_copy(update={"adapter": settings.state_adapter})))

    async def check(self) -> str:
        return ", and for predicted states ".join([await each.encoder.check() for each in self._readers])

    async def close(self) -> None:
        for each in self._readers:
            await each.encoder.close()

    async def compare(self, situation: Situation, shown: Sequence[Candidate]) -> Verdict:
        started = perf_counter()
        reader = self._readers[-1 if any(each.prediction for each in shown) else 0]
        logits, tokens = await reader.score(situation, shown)
        usage = Usage(prompt_tokens=tokens, cached_tokens=0, completion_tokens=0, reasoning_tokens=0, cost=0)
        report(
            Span(kind="call", role="ranker", name=self._name, seconds=perf_counter() - started, usage=usage)
        )
        odds = np.exp(np.subtract(logits, max(logits))) * [each.votes**self._vote_weight for each in shown]
        return Verdict((odds / odds.sum()).tolist())


class _Reader:
    def __init__(self, settings: ModelSettings) -> None:
        self.encoder, self._trained = CrossEncoder(settings.name, settings.adapter), settings.is_trained
        # A tournament shows a candidate many times. No two arms hold one Page, so none saves another's time.
        self._scored = WeakKeyDictionary[Page, tuple[Lock, dict[tuple[str, str], float]]]()

    async def score(self, situation: Situation, shown: Sequence[Candidate]) -> tuple[list[float], int]:
        """Each one's logit, and the tokens that had to be read."""
        wanted = self._pairs(situation, shown)
        lock, known = self._scored.setdefault(situation.page, (Lock(), {}))
        async with lock:
            new = [pair for pair in dict.fromkeys(wanted) if pair not in known]
            logits, tokens = await self.encoder.score(new)
            known.update(zip(new, logits, strict=True))
        return [known[pair] for pair in wanted], tokens

    def _pairs(self, situation: Situation, shown: Sequence[Candidate]) -> list[tuple[str, str]]:
        if self._trained:
            query, passages = pairs(situation, shown)
            return [(query, passage) for passage in passages]
        # One that was made for web search does best with the goal alone as its query.
        return [
            (situation.goal, f"{situation.describe(each.action)}. {each.prediction or ''}") for each in shown
        ]

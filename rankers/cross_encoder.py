"""A small cross-encoder as the judge, for machines that cannot afford a language model."""

from collections.abc import Sequence
from time import perf_counter

import numpy as np

from agent.models.local import CrossEncoder
from agent.protocols import Candidate
from agent.records import Span, Usage
from agent.records.accounts import report
from agent.situation import Situation
from rankers.judge import Verdict


class CrossEncoderJudge:
    def __init__(self, name: str) -> None:
        self._name = name
        self._encoder = CrossEncoder(name)

    async def check(self) -> str:
        return await self._encoder.check()

    async def close(self) -> None:
        await self._encoder.close()

    async def compare(self, situation: Situation, shown: Sequence[Candidate]) -> Verdict:
        started = perf_counter()
        logits, tokens = await self._encoder.score(
            [(situation.goal, _passage(situation, each)) for each in shown]
        )
        usage = Usage(prompt_tokens=tokens, cached_tokens=0, completion_tokens=0, reasoning_tokens=0, cost=0)
        report(
            Span(kind="call", role="ranker", name=self._name, seconds=perf_counter() - started, usage=usage)
        )
        odds = np.exp(np.subtract(logits, max(logits)))
        return Verdict((odds / odds.sum()).tolist())


def _passage(situation: Situation, candidate: Candidate) -> str:
    return f"{situation.describe(candidate.action)}. {candidate.prediction or ''}"

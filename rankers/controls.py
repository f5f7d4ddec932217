"""Rankers that know nothing, to show how much of a gain comes from sampling alone."""

import random
from collections.abc import Sequence

from agent.protocols import Candidate, Ranking
from agent.situation import Situation


class RandomPick:
    async def rank(self, situation: Situation, candidates: Sequence[Candidate]) -> Ranking:
        generator = random.Random(situation.seed)
        return Ranking([generator.random() for _ in candidates])

"""A ranker of your own: prefer the action that shares the most words with the goal."""

import re
from collections.abc import Sequence

from agent.protocols import Candidate, Ranking
from agent.situation import Situation


class KeywordRanker:
    def __init__(self, repeat_penalty: float = 1.0) -> None:
        self.repeat_penalty = repeat_penalty

    async def rank(self, situation: Situation, candidates: Sequence[Candidate]) -> Ranking:
        wanted = set(re.findall(r"\w+", situation.goal.lower()))
        taken = [turn.action for turn in situation.history]
        scores = []
        for candidate in candidates:
            words = set(re.findall(r"\w+", situation.describe(candidate.action).lower()))
            scores.append(len(words & wanted) - self.repeat_penalty * taken.count(candidate.action))
        return Ranking(scores)

"""The search step. ReAct, majority vote, Best-of-N and tournaments are all configurations of it."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.actions import Action
from agent.concurrency import all_of
from agent.errors import SetupError
from agent.policy import Proposer
from agent.protocols import Candidate, Ranker, Ranking, WorldModel
from agent.records import Rejection, Span
from agent.records.accounts import phase, report
from agent.situation import Situation


@dataclass(frozen=True)
class Decision:
    candidates: Sequence[Candidate]
    rejections: Sequence[Rejection]
    ranking: Ranking | None = None

    @property
    def pick(self) -> int | None:
        """The index of the winner. Candidates come most voted first, so the vote settles a tie."""
        if self.ranking:
            return max(range(len(self.candidates)), key=self.ranking.scores.__getitem__)
        return 0 if self.candidates else None

    @property
    def chosen(self) -> Candidate | None:
        return None if self.pick is None else self.candidates[self.pick]


@dataclass(frozen=True)
class Agent:
    policy: Proposer
    world_model: WorldModel | None = None
    ranker: Ranker | None = None
    shuffle_predictions: bool = False
    gate: float = 1.0
    """Ranking is skipped once this share of the usable samples agree."""

    async def decide(self, situation: Situation) -> Decision:
        with phase("policy"):
            proposal = await self.policy.propose(situation)
        candidates = proposal.candidates
        if len(candidates) < 2 or self.ranker is None or proposal.agreement >= self.gate:
            return Decision(candidates, proposal.rejections)

        if self.world_model:
            with phase("world_model"):
                predictions = await all_of(
                    predicted(self.world_model, situation, each.action) for each in candidates
                )
            if self.shuffle_predictions:
                predictions = _misdealt(predictions, situation.seed)
            candidates = [
                replace(each, prediction=text) for each, text in zip(candidates, predictions, strict=True)
            ]

        with phase("ranker"):
            return Decision(candidates, proposal.rejections, await ranked(self.ranker, situation, candidates))


async def ranked(ranker: Ranker, situation: Situation, candidates: Sequence[Candidate]) -> Ranking:
    ranking = await ranker.rank(situation, candidates)
    scores = list(ranking.scores) if isinstance(ranking, Ranking) else []
    if len(scores) != len(candidates) or not all(map(math.isfinite, scores)):
        raise SetupError(
            f"{type(ranker).__name__} must give a Ranking with one finite score for each of its "
            f"{len(candidates)} candidates, but gave {ranking!r}."
        )
    return ranking


async def predicted(world_model: WorldModel, situation: Situation, action: Action) -> str | None:
    try:
        return await world_model.predict(situation, action)
    except SetupError:
        raise
    except Exception as error:  # noqa: BLE001 - no world model, ours or a user's, may end an episode
        report(Span(kind="fault", role="world_model", name=type(error).__name__, seconds=0, error=str(error)))
        return None


def _misdealt(predictions: list[str | None], seed: int) -> list[str | None]:
    """No prediction stays with its own candidate."""
    shift = random.Random(seed).randrange(1, len(predictions))
    return predictions[shift:] + predictions[:shift]

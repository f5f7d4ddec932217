"""What a policy is improved on: the choices that it gets wrong, and a reward model's opinion of a reply."""

import re
from collections.abc import Sequence

from agent.actions import Action, parse_reply
from agent.concurrency import all_of
from agent.errors import ActionError
from agent.policy.grammar import reply_pattern
from agent.protocols import Candidate, WorldModel
from agent.search import predicted
from agent.situation import Situation
from rankers.judge import Judge
from rankers.preferences.examples import Preference


def hardest_first(steps: Sequence[Preference]) -> list[Preference]:
    """Where an episode failed by another action, and then by the right action's share of the votes."""

    def ease(step: Preference) -> tuple[bool, float]:
        votes = [each.votes or 0 for each in (step.positive, *step.negatives)]
        return step.negatives[0].rule != "outcome", votes[0] / max(sum(votes), 1)

    return sorted((step for step in steps if step.negatives), key=ease)


async def reply_reward(
    judge: Judge, world_model: WorldModel | None, situation: Situation, found: Action, reply: str, budget: int
) -> float:
    """The judge's chance that the reply is better than the action `found` in a solution, which earns 0.5."""
    try:
        action = parse_reply(reply).action
    except ActionError:
        return 0.0
    if action == found:
        return 0.5
    if not re.fullmatch(reply_pattern(situation, budget, brief=True), reply.strip()):
        return 0.0  # It could not be given in play.

    async def candidate(each: Action) -> Candidate:
        return Candidate(each, 1, "", await predicted(world_model, situation, each) if world_model else None)

    verdict = await judge.compare(situation, await all_of(map(candidate, (action, found))))
    return verdict.shares[0] if verdict.shares else 0.0

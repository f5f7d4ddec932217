"""From the episodes that search solved, what the policy should have chosen by itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field
from rich.console import Console

from agent.dataset import Draft, drafting
from agent.errors import SetupError
from agent.identity import state_id
from agent.page.budget import NEXT_PART
from agent.records.stored import EpisodeRecord
from harness.learning.mining.preferences import publish
from harness.learning.recipes import AsList, UserPath
from harness.learning.rollouts.reading import Rollout, by_task, open_runs
from rankers.preferences.examples import Negative, Option, Preference


@dataclass(frozen=True)
class _Step:
    choice: Preference
    part: int
    useful: bool


@dataclass(kw_only=True)
class MineChoices:
    sources: Annotated[list[UserPath], AsList, Field(min_length=1)]
    out: UserPath = Path("results/choices")

    async def run(self, console: Console) -> None:
        runs = open_runs(self.sources, {})
        with drafting(self.out) as draft:
            tasks = by_task(runs, partial(_steps, draft))
            choices = [choice for played in tasks for choice in _choices(played)]
            if not choices:
                raise SetupError(
                    "No solved episode of the sources had a choice to learn from. Run an arm that searches, "
                    "or two arms, on the training split."
                )
            sources = {str(run.folder.path): f"runs of {run.manifest.env}" for run in runs}
            publish(draft, choices, sources, self.out, console, [])


def _steps(draft: Draft, rollout: Rollout) -> list[_Step]:
    episode, steps, way = rollout.episode, [], list[tuple[str, str]]()
    for replay, useful in zip(rollout.steps, _on_the_direct_way(rollout), strict=True):
        page = replay.situation.page
        votes = {draft.on_stored(page, each.action): each.votes for each in replay.candidates}
        taken = draft.on_stored(page, replay.chosen.action)
        choice = Preference(
            state=draft.add(page),
            site="+".join(episode.sites),
            source=rollout.source,
            task=episode.task,
            goal=episode.goal,
            way=tuple(way),
            split="train",
            positive=Option(action=taken, votes=votes.pop(taken)),
            negatives=[Negative(action=action, votes=own, rule="search") for action, own in votes.items()],
        )
        steps.append(_Step(choice, page.part, useful and not replay.step.error))
        way.append((choice.state, choice.positive.action))
    return steps


def _on_the_direct_way(rollout: Rollout) -> list[bool]:
    """A solved episode may have gone round in a circle first. Reading on is kept if it led to a step."""
    states = [state_id(each.situation.page) for each in rollout.steps]
    last_visit = {state: number for number, state in enumerate(states)}
    kept, number = [False] * len(states), 0
    while number < len(states):
        number = last_visit[states[number]]
        kept[number], earlier = True, number - 1
        while earlier >= 0 and rollout.steps[earlier].chosen.action == NEXT_PART:
            kept[earlier], earlier = True, earlier - 1
        number += 1
    return kept


def _choices(played: Sequence[tuple[EpisodeRecord, Sequence[_Step]]]) -> Iterator[Preference]:
    """The hardest negative first: what a failed episode did in the same place, or else the most voted."""

    def place(step: _Step) -> tuple[str, int]:
        return step.choice.state, step.part

    solved = [step for episode, steps in played if episode.success for step in steps if step.useful]
    right = {(place(step), step.choice.positive.action) for step in solved}
    failed = [step for episode, steps in played if episode.score and not episode.success for step in steps]
    # Of two that solved it from the same place, the one that searched has the more to say.
    for step in {
        place(each): each for each in sorted(solved, key=lambda each: len(each.choice.negatives))
    }.values():
        lost = [
            Negative(action=each.choice.positive.action, rule="outcome")
            for each in failed
            if place(each) == place(step) and len(each.choice.way) == len(step.choice.way)
        ]
        negatives: dict[str, Negative] = {}
        for negative in (*lost, *step.choice.negatives):
            if (place(step), negative.action) not in right:
                negatives.setdefault(negative.action, negative)
        if negatives:
            yield step.choice.model_copy(update={"negatives": list(negatives.values())})

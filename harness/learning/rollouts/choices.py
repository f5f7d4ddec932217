"""From each task's shortest solution, what the policy should choose by itself."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field
from rich.console import Console

from agent.dataset import Draft, drafting
from agent.errors import SetupError
from agent.identity import state_id
from agent.records.stored import EpisodeRecord
from agent.settings import AsList
from harness.learning.mining.publishing import publish
from harness.learning.recipes import UserPath
from harness.learning.rollouts.reading import Rollout, by_task, open_runs, source_names
from rankers.preferences.examples import Negative, Option, Preference


class _Step(NamedTuple):
    choice: Preference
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
            publish(draft, choices, source_names(runs), self.out, console, [])


def _steps(draft: Draft, rollout: Rollout) -> list[_Step]:
    episode, steps, way = rollout.episode, [], list[tuple[str, str]]()
    for replay, useful in zip(rollout.steps, _on_the_direct_way(rollout), strict=True):
        page = replay.situation.page
        votes = {draft.on_stored(page, each.action): each.votes for each in replay.candidates}
        taken = draft.on_stored(page, replay.chosen.action)
        choice = Preference(
            state=draft.add(page),
            site=episode.site,
            source=str(rollout.run.folder.path),
            task=episode.task,
            goal=episode.goal,
            way=tuple(way),
            split="train",
            positive=Option(action=taken, votes=votes.pop(taken)),
            negatives=[Negative(action=action, votes=own, rule="search") for action, own in votes.items()],
        )
        steps.append(_Step(choice, useful and not replay.step.error))
        way.append((choice.state, choice.positive.action))
    return steps


def _on_the_direct_way(rollout: Rollout) -> list[bool]:
    """A solved episode may have left a state and come back to it first. Only its last stay there counts."""
    stays = [
        (state, len(list(own)))
        for state, own in groupby(state_id(each.situation.page) for each in rollout.steps)
    ]
    last_stay = {state: number for number, (state, _) in enumerate(stays)}
    kept: list[bool] = []
    resumes_at = 0
    for number, (state, steps) in enumerate(stays):
        if number >= resumes_at:
            resumes_at = last_stay[state]
        kept += [number == resumes_at] * steps
    return kept


def _choices(played: Sequence[tuple[EpisodeRecord, Sequence[_Step]]]) -> Iterator[Preference]:
    """The hardest negative first: what a failed episode did in the same place, or else the most voted."""
    met, right, failed = defaultdict(list), defaultdict(set), defaultdict(list)
    for episode, steps in played:
        for choice, useful in steps:
            met[_place(choice)].append(choice)
            if episode.success and useful:
                right[_place(choice)].add(choice.positive.action)
            elif episode.verdict is False:
                failed[_place(choice)].append(choice.positive.action)
    shortest = min((steps for episode, steps in played if episode.success), key=_effort, default=())
    for choice in (step.choice for step in shortest if step.useful):
        place, action = _place(choice), choice.positive.action
        searched = max(met[place], key=lambda each: len(each.negatives))
        offered = sorted((searched.positive, *searched.negatives), key=lambda each: -(each.votes or 0))
        votes = {each.action: each.votes for each in offered}
        negatives = [
            Negative(
                action=other, votes=votes.get(other), rule="outcome" if other in failed[place] else "search"
            )
            for other in dict.fromkeys([*failed[place], *votes])
            if other not in right[place]
        ]
        if negatives:
            positive = Option(action=action, votes=votes.get(action))
            yield choice.model_copy(update={"positive": positive, "negatives": negatives})


def _place(choice: Preference) -> Hashable:
    return choice.state, *choice.way


def _effort(solution: Sequence[_Step]) -> tuple[int, int]:
    """Its steps, and those against the vote: where the policy's own way works, no other is taught."""
    return len(solution), sum(
        any((other.votes or 0) > (step.positive.votes or 0) for other in step.negatives)
        for step, _ in solution
    )

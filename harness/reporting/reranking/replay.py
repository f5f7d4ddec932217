"""What a ranker was given at each step, rebuilt from the records."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from agent.actions import parse_action
from agent.errors import ActionError
from agent.page import Page, PageDiff
from agent.protocols import Candidate
from agent.records.stored import StepRecord
from agent.situation import Situation, Turn


@dataclass(frozen=True)
class Replay:
    step: StepRecord
    situation: Situation
    candidates: Sequence[Candidate]

    @property
    def chosen(self) -> Candidate:
        assert self.step.pick is not None
        return self.candidates[self.step.pick]


def replays(pages: Iterable[Page], steps: Iterable[StepRecord]) -> Iterator[Replay]:
    """One episode's steps, up to any whose actions redaction has made unreadable."""
    history: list[Turn] = []
    for page, step in zip(pages, steps, strict=False):
        try:
            candidates = [
                Candidate(parse_action(each.action), each.votes, each.reasoning, each.prediction)
                for each in step.candidates
            ]
        except ActionError:
            return
        yield Replay(step, Situation(step.goal, page, tuple(history), step.seed), candidates)
        if step.pick is not None:
            chosen = candidates[step.pick]
            description = step.candidates[step.pick].description
            history.append(
                Turn(chosen.action, description, step.result, chosen.reasoning, step.diff or PageDiff())
            )

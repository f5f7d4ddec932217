"""What rankers are trained on."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle

from agent.dataset import DataSet, taking_turns
from agent.errors import SetupError
from agent.models.messages import Message
from agent.protocols import Candidate
from agent.situation import Situation
from rankers.passages import pairs
from rankers.preferences.examples import Option, Preference
from rankers.preferences.synthesis import READ_ON
from rankers.preferences.teacher import retold
from rankers.published import Layout, answer, prompt

_UNOFFERED_SHARE = 0.08


@dataclass(frozen=True)
class Examples:
    """From the training split alone, in a seeded order in which the sites take turns."""

    data: DataSet
    seed: int
    predictions: bool = False

    @cached_property
    def steps(self) -> list[Preference]:
        steps = [step for step in self.data.read(Preference) if step.split == "train"]
        if self.predictions and not any(step.positive.prediction for step in steps):
            raise SetupError(
                f"{self.data.folder} has no predictions. Add them with `harness.mine recipe=predict`."
            )
        return list(taking_turns(((step.site, step) for step in steps), self.seed))

    def situation(self, step: Preference) -> Situation:
        return self.data.situation(step.goal, step.way, step.state)

    def lists(self, negatives: int) -> Iterator[tuple[str, list[str]]]:
        """For the cross-encoder: a step's query, and its passages with the best first.

        They go round without end, and each time a step has another draw of its negatives.
        """
        dice = random.Random(self.seed)
        for step in cycle([step for step in self.steps if step.negatives]):
            best, worse = step.positive, list(step.negatives)
            # Where the right action is not offered, it is better to read on than to do wrong.
            idle = next((each for each in worse if each.rule == READ_ON), None)
            if idle and worse[1:] and dice.random() < _UNOFFERED_SHARE:
                worse.remove(best := idle)
            options = (best, *dice.sample(worse, min(negatives, len(worse))))
            yield pairs(self.situation(step), list(map(self._candidate, options)))

    def verdicts(self, layout: Layout) -> Iterator[tuple[list[Message], str]]:
        """For a generative ranker: each pair in both orders, so that it learns no favourite place."""
        found = [(step.site, (step, negative)) for step in self.steps for negative in step.negatives]
        if layout.rationale and not all(negative.rationale for _, (_, negative) in found):
            raise SetupError(
                f"{self.data.folder} has no rationales. Add them with `harness.mine recipe=verify`, "
                "or train on answers alone with layout.rationale=false."
            )
        for step, negative in taking_turns(found, self.seed):
            situation, pair = (
                self.situation(step),
                [self._candidate(step.positive), self._candidate(negative)],
            )
            for place in (0, 1):
                reasons = (
                    layout.rationale
                    and negative.rationale
                    and retold(negative.rationale, not place, layout.question)
                )
                yield (
                    prompt(situation, pair[place], pair[1 - place], layout),
                    reasons or answer(place, layout.question),
                )

    def _candidate(self, option: Option) -> Candidate:
        return option.candidate() if self.predictions else replace(option.candidate(), prediction=None)

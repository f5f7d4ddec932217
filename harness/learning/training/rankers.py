"""The recipes that learn from a preference set: the policy, the generative ranker and the cross-encoder."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from pydantic import PositiveInt
from rich.console import Console

from agent.actions import parse_action
from agent.dataset import DataSet
from agent.errors import SetupError
from agent.models.messages import Message
from agent.policy.cloning import lessons
from harness.learning.training.recipe import Training
from harness.learning.training.settings import Stage
from rankers.preferences.examples import KIND
from rankers.published import Layout
from rankers.training import Examples


@dataclass(kw_only=True)
class _FromPreferences(Training):
    supervised: Stage

    def examples(self, predictions: bool = False) -> Examples:
        if not self.supervised.steps:
            raise SetupError("supervised.steps is 0, which leaves nothing to train.")
        return Examples(DataSet(self.data, KIND), self.seed, predictions)


@dataclass(kw_only=True)
class ClonePolicy(_FromPreferences):
    """Behaviour cloning on the positives, so that rankers are tested on a competent policy's candidates."""

    page_tokens: PositiveInt = 600

    async def run(self, console: Console) -> None:
        examples = self.examples()
        steps = examples.steps()

        hidden = 0

        def replies() -> Iterator[tuple[list[Message], str]]:
            nonlocal hidden
            for step in steps:
                action = parse_action(step.positive.action)
                taught = list(lessons(examples.situation(step), action, self.page_tokens))
                hidden += not taught
                yield from taught

        driver = self.driver(
            examples.data, [step.state for step in steps], console, page_tokens=self.page_tokens
        )
        driver.supervise("policy", self.supervised, replies)
        if hidden:
            console.print(f"Left out: {hidden:,} × a step whose element is too far down. Raise page_tokens.")
        self.say_where(driver, console)


@dataclass(kw_only=True)
class TrainPRM(_FromPreferences):
    layout: Layout = field(default_factory=Layout)
    predictions: bool = False

    async def run(self, console: Console) -> None:
        examples = self.examples(self.predictions)
        states = [step.state for step in examples.steps()]
        next(examples.verdicts(self.layout), None)  # A missing rationale shows before the model is loaded.
        layout = self.layout.model_dump(mode="json")
        driver = self.driver(examples.data, states, console, layout=layout, predictions=self.predictions)
        driver.supervise("ranker", self.supervised, lambda: examples.verdicts(self.layout))
        self.say_where(driver, console)


@dataclass(kw_only=True)
class TrainCrossEncoder(_FromPreferences):
    predictions: bool = False
    negatives: PositiveInt = 5
    """How many of a step's are drawn each time that it comes round."""

    async def run(self, console: Console) -> None:
        examples = self.examples(self.predictions)

        def rows(count: int) -> list[dict[str, Any]]:
            lists = islice(examples.lists(self.negatives), count)
            return [{"query": query, "passages": passages} for query, passages in lists]

        states = [step.state for step in examples.steps()]
        driver = self.driver(
            examples.data, states, console, predictions=self.predictions, negatives=self.negatives
        )
        driver.prefer("ranker", self.supervised, rows)
        self.say_where(driver, console)

"""The recipes that train a ranker: a generative one, or a cross-encoder on steps or on segments."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from pydantic import PositiveInt
from rich.console import Console

from agent.dataset import DataSet
from harness.learning.training.recipe import OneStage
from rankers import segments
from rankers.published import Layout


@dataclass(kw_only=True)
class TrainPRM(OneStage):
    layout: Layout = field(default_factory=Layout)
    predictions: bool = False

    async def run(self, console: Console) -> None:
        examples = self.examples(self.predictions)
        states = [step.state for step in examples.steps]
        next(examples.verdicts(self.layout), None)  # A missing rationale shows before the model is loaded.
        layout = self.layout.model_dump(mode="json")
        driver = self.driver(examples.data, states, console, layout=layout, predictions=self.predictions)
        driver.supervise("ranker", self.supervised, lambda: examples.verdicts(self.layout))
        self.say_where(driver, console)


@dataclass(kw_only=True)
class TrainCrossEncoder(OneStage):
    predictions: bool = False
    negatives: PositiveInt = 5
    """How many of a step's are drawn each time that it comes round."""

    async def run(self, console: Console) -> None:
        examples = self.examples(self.predictions)

        def rows(count: int) -> list[dict[str, Any]]:
            lists = islice(examples.lists(self.negatives), count)
            return [
                {"options": [[(query, each)] for each in passages], "chance": 1.0}
                for query, passages in lists
            ]

        states = [step.state for step in examples.steps]
        driver = self.driver(
            examples.data, states, console, predictions=self.predictions, negatives=self.negatives
        )
        driver.prefer("ranker", self.supervised, rows)
        self.say_where(driver, console)


@dataclass(kw_only=True)
class TrainRewardModel(OneStage):
    """A cross-encoder on labelled segments. If the steps leave some out, those are the least trusted."""

    async def run(self, console: Console) -> None:
        data = DataSet(self.data, segments.KIND)
        labelled = [(pair.verdict, pair) for pair in data.read(segments.SegmentPair) if pair.verdict]
        rows = [
            {
                "options": [[step.reading for step in each.steps] for each in pair.segments],
                "chance": label.chance,
            }
            for label, pair in sorted(labelled, key=lambda entry: entry[0].doubt)
        ]
        driver = self.driver(data, None, console)
        driver.prefer("ranker", self.supervised, lambda count: rows[:count])
        self.say_where(driver, console)

"""What a world model is trained on: supervised examples, GRPO's examples, and its reward."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Literal

from agent.actions import parse_action
from agent.concurrency import all_of
from agent.dataset import DataSet, taking_turns
from agent.models.messages import Message
from agent.page import render
from agent.prompts.replies import tagged, without_thinking
from world_model.branching import Branch, Point
from world_model.effects import effect_of
from world_model.matching import Matcher, match
from world_model.prompts import TAG, messages_for, reply_of

Target = Literal["diff", "page"]
FORMAT_WEIGHT = 0.4
_WELL_FORMED = re.compile(rf"\s*<{TAG}>\s*(?!</{TAG}>)\S(?:(?!</?{TAG}>).)*</{TAG}>\s*", re.DOTALL)


@dataclass(frozen=True)
class Examples:
    """From the training split alone, in a seeded order in which the sites take turns."""

    data: DataSet
    brief: bool
    page_budget: int
    seed: int
    left_out: Collection[str] = ()
    """State ids."""
    shares: Mapping[str, int] | None = None

    @cached_property
    def points(self) -> list[Point]:
        return [
            each
            for each in self.data.read(Point)
            if each.split == "train" and each.state not in self.left_out
        ]

    def supervised(self, target: Target) -> Iterator[tuple[list[Message], str]]:
        """A prompt and its reply. `page` is the paper's baseline: the next page, and not the change."""
        given = set()
        room = self.page_budget // 3 if self.brief else self.page_budget
        for point, branch in self._mixed(lambda point: [each for each in point.branches if not each.blocked]):
            before, after = self.data.page(point.state), self.data.page(branch.after)
            text = effect_of(before, after).text() if target == "diff" else render(after, room)
            prompt = self._prompt(point, branch)
            if (example := hash((prompt[-1].content, text))) not in given:
                given.add(example)
                yield prompt, reply_of(text)

    def contrasts(self, alternatives: int) -> Iterator[tuple[list[Message], str, list[str]]]:
        """A prompt, and the state ids of its real next page and of at most so many alternatives."""
        for point, (real, others) in self._mixed(lambda point: _contrasts(point, alternatives)):
            yield self._prompt(point, real), real.after, list(others)

    def _prompt(self, point: Point, branch: Branch) -> list[Message]:
        situation = self.data.situation(point.goal, () if self.brief else point.way, point.state)
        return messages_for(situation, parse_action(branch.action), self.page_budget, self.brief)

    def _mixed[T](self, items_of: Callable[[Point], Sequence[T]]) -> Iterator[tuple[Point, T]]:
        items = ((point.site, (point, item)) for point in self.points for item in items_of(point))
        return taking_turns(items, self.seed, self.shares)


def _contrasts(point: Point, alternatives: int) -> list[tuple[Branch, Sequence[str]]]:
    """Each of the point's pairs, once."""
    pairs = point.pairs()
    contrasts: list[tuple[Branch, Sequence[str]]] = []
    for branch in point.branches:
        others = [other.after for real, other in pairs if real is branch]
        contrasts += [(branch, others[at : at + alternatives]) for at in range(0, len(others), alternatives)]
    return contrasts


def format_reward(reply: str) -> float:
    """1 for one closed tag with something in it."""
    return float(bool(_WELL_FORMED.fullmatch(without_thinking(reply))))


async def match_reward(
    matcher: Matcher, data: DataSet, reply: str, real: str, others: Sequence[str]
) -> float:
    """The mean over the alternatives. A reply without a prediction earns nothing, not even a coin flip."""
    if not (prediction := tagged(reply, TAG)):
        return 0
    return fmean(
        await all_of(match(matcher, prediction, data.page(real), data.page(each)) for each in others)
    )

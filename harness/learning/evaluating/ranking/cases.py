"""What a ranker is asked, whichever data it came from, and the cases of our own preference sets."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from agent.dataset import DataSet, Moment
from agent.protocols import Candidate
from agent.situation import Situation
from harness.learning.journal import digest_of
from rankers.preferences.examples import Preference, Split


@dataclass(frozen=True)
class Pair:
    shown: tuple[Candidate, Candidate]
    chosen: int
    """Which of the two is the better."""

    def swapped(self) -> Pair:
        return Pair((self.shown[1], self.shown[0]), 1 - self.chosen)


@dataclass(frozen=True)
class Case:
    """A situation and the pairs that are asked in it."""

    environment: str
    state: str
    """BoN needs every pair with the same one."""
    task: str | None
    digest: str
    """Of all that the situation is made from."""
    situation: Callable[[], Situation]
    pairs: Sequence[Pair]
    point: Moment | None = None
    """The way back there in a live environment."""

    @property
    def candidates(self) -> list[Candidate]:
        return [candidate for pair in self.pairs for candidate in pair.shown]


def in_seeded_order(chosen: Candidate, rejected: Sequence[Candidate], seed: str) -> list[Pair]:
    """For data that stores no order. Every ranker meets the same one."""
    coin = random.Random(seed)
    pairs = (Pair((chosen, each), 0) for each in rejected)
    return [pair.swapped() if coin.random() < 0.5 else pair for pair in pairs]


def own_cases(data: DataSet, split: Split) -> Iterator[Case]:
    for number, step in enumerate(data.read(Preference)):
        if step.split == split and step.negatives:
            digest = digest_of(step.goal, step.way, step.state)
            rejected = [each.candidate() for each in step.negatives]
            yield Case(
                step.site,
                str(number),
                step.task,
                digest,
                partial(data.situation, step.goal, step.way, step.state),
                in_seeded_order(step.positive.candidate(), rejected, digest),
                step,
            )

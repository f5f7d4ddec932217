"""Where a run's time, tokens and dollars went, added up in one pass over its spans."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from agent.records import Usage
from agent.records.stored import EpisodeRecord, SpanRecord

STEP_ROLES = ("policy", "world_model", "ranker", "browser")
_FIELDS = tuple(Usage.model_fields)
_amounts = attrgetter(*_FIELDS)


class Tally:
    """`Usage.total`, kept as a running sum because a large run has millions of calls."""

    __slots__ = ("_sums", "calls")

    def __init__(self) -> None:
        self.calls = 0
        self._sums: list[float | None] = [0] * len(_FIELDS)

    def add(self, usage: Usage) -> None:
        self.calls += 1
        self._sums = [
            None if so_far is None or amount is None else so_far + amount
            for so_far, amount in zip(self._sums, _amounts(usage), strict=True)
        ]

    @property
    def usage(self) -> Usage:
        return Usage.model_validate(dict(zip(_FIELDS, self._sums, strict=True)))


@dataclass(slots=True)
class EpisodeAccount:
    tallies: defaultdict[tuple[str, bool], Tally] = field(default_factory=lambda: defaultdict(Tally))
    """By role, and by whether the reply came from the cache on disk."""
    seconds: defaultdict[str, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    """By role, then by step. NaN where the reply cache cut the wait short."""
    failures: Counter[str] = field(default_factory=Counter)
    """By kind of span."""

    def add(self, span: SpanRecord) -> None:
        if span.usage:
            self.tallies[span.role, span.cached].add(span.usage)
        elif span.kind != "phase":
            self.failures[span.kind] += 1
        elif span.role in STEP_ROLES:
            steps = self.seconds[span.role]
            steps[span.step] = steps.get(span.step, 0) + (math.nan if span.cached else span.seconds)

    @property
    def usage(self) -> Usage:
        return Usage.total(tally.usage for tally in self.tallies.values())

    @property
    def step_seconds(self) -> list[float]:
        totals: defaultdict[int, float] = defaultdict(float)
        for steps in self.seconds.values():
            for step, seconds in steps.items():
                totals[step] += seconds
        return list(totals.values())


def known(seconds: float) -> float | None:
    return None if math.isnan(seconds) else seconds


class Accounts:
    def __init__(self, episodes: Sequence[EpisodeRecord], spans: Iterable[SpanRecord]) -> None:
        self.attempts = {episode.attempt: EpisodeAccount() for episode in episodes}
        self.overhead = Tally()
        """What was paid for outside the agent's roles in `episodes`."""
        for span in spans:
            account = self.attempts.get(span.attempt)
            if account and span.role != "grader":
                account.add(span)
            elif span.usage and not span.cached:
                self.overhead.add(span.usage)

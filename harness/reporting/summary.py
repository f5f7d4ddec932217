"""A run's figures by arm, as `summary.json` holds them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.stats import binomtest

from agent.records import Record, Usage
from agent.records.stored import FORMAT_VERSION, EpisodeRecord, SpanRecord
from harness.running.store import Manifest

_STEP_ROLES = ("policy", "world_model", "ranker", "browser")


class Latency(Record):
    """Seconds of a step spent waiting for a role, over the steps that used it."""

    p50: float
    p95: float


class ArmSummary(Usage):
    """Its tokens and cost are those of the agent's own roles in finished episodes."""

    models: dict[str, str]
    episodes: int
    successes: int
    errors: int
    steps: int
    success_rate: float | None
    """Errors stay in the denominator. None where the environment gives no scores."""
    success_interval: tuple[float, float] | None
    """Wilson's, at 95%."""
    stop_reasons: dict[str, int]
    error_causes: dict[str, int]
    unreadable_verdicts: int
    failed_predictions: int
    failed_calls: int
    safety_events: int
    latency: dict[str, Latency]
    roles: dict[str, Usage]


class Summary(Record):
    format: int = FORMAT_VERSION
    env: str
    arms: dict[str, ArmSummary]
    overhead: Usage
    """The grader, preflight probes, and attempts that were interrupted or played again."""


@dataclass
class _Accounts:
    usage: defaultdict[str, list[Usage]] = field(default_factory=lambda: defaultdict(list))
    seconds: defaultdict[str, defaultdict[tuple[str, int], float]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(float))
    )
    """By role, then by attempt and step."""
    failures: Counter[str] = field(default_factory=Counter)

    def add(self, span: SpanRecord) -> None:
        if span.usage:
            self.usage[span.role].append(span.usage)
        elif span.kind != "phase":
            self.failures[span.kind] += 1
        elif span.role in _STEP_ROLES:
            self.seconds[span.role][span.attempt, span.step] += span.seconds
            self.seconds["step"][span.attempt, span.step] += span.seconds


def summarise(manifest: Manifest, episodes: Sequence[EpisodeRecord], spans: Iterable[SpanRecord]) -> Summary:
    counted = {episode.attempt for episode in episodes}
    accounts = {arm: _Accounts() for arm in manifest.models}
    overhead = []
    for span in spans:
        if span.attempt in counted and span.role != "grader":
            accounts[span.arm].add(span)
        elif span.usage:
            overhead.append(span.usage)
    arms = {
        arm: _arm_summary(models, [episode for episode in episodes if episode.arm == arm], accounts[arm])
        for arm, models in manifest.models.items()
    }
    return Summary(env=manifest.env, arms=arms, overhead=Usage.total(overhead))


def _arm_summary(
    models: dict[str, str], episodes: Sequence[EpisodeRecord], accounts: _Accounts
) -> ArmSummary:
    successes = sum(episode.success for episode in episodes)
    scored = bool(episodes) and all(episode.score or episode.error for episode in episodes)
    roles = {role: Usage.total(calls) for role, calls in accounts.usage.items()}
    return ArmSummary(
        **dict(Usage.total(roles.values())),
        models=models,
        episodes=len(episodes),
        successes=successes,
        errors=sum(bool(episode.error) for episode in episodes),
        steps=sum(episode.steps for episode in episodes),
        success_rate=successes / len(episodes) if scored else None,
        success_interval=_wilson(successes, len(episodes)) if scored else None,
        stop_reasons=Counter(episode.stop_reason.value for episode in episodes),
        error_causes=Counter(episode.error_cause for episode in episodes if episode.error_cause),
        unreadable_verdicts=sum(episode.unreadable_verdicts for episode in episodes),
        failed_predictions=accounts.failures["fault"],
        failed_calls=accounts.failures["call"],
        safety_events=sum(episode.safety_events for episode in episodes),
        latency={
            role: _latency(list(accounts.seconds[role].values()))
            for role in (*_STEP_ROLES, "step")
            if role in accounts.seconds
        },
        roles=roles,
    )


def _wilson(successes: int, episodes: int) -> tuple[float, float]:
    interval = binomtest(successes, episodes).proportion_ci(method="wilson")
    return float(interval.low), float(interval.high)


def _latency(seconds: Sequence[float]) -> Latency:
    p50, p95 = np.percentile(seconds, [50, 95])
    return Latency(p50=p50, p95=p95)

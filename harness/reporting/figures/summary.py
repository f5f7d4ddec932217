"""A run's figures by arm, as `summary.json` holds them."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from agent.records import FORMAT_VERSION, Record, Usage
from agent.records.stored import EpisodeRecord
from harness.reporting.figures.accounts import STEP_ROLES, Accounts, EpisodeAccount
from harness.reporting.figures.pairs import Pair
from harness.reporting.figures.statistics import Interval, wilson


class Latency(Record):
    """Seconds of a step spent waiting for a role, over the steps that used it.

    Waits that the reply cache cut short are left out, and where that leaves none, the figures are None.
    """

    p50: float | None = None
    p95: float | None = None
    total: float | None = None
    """Over all those steps, with the mean standing in for each wait that was left out."""


class ArmSummary(Usage):
    """Its tokens and cost are those of the agent's own roles in finished episodes.

    A reply from the cache on disk counts with the tokens and cost that it first had.
    """

    models: dict[str, str]
    episodes: int
    successes: int
    errors: int
    steps: int
    success_rate: float | None
    """Errors stay in the denominator. None where the environment gives no scores."""
    success_interval: Interval | None
    """Wilson's, at 95%."""
    stop_reasons: dict[str, int]
    error_causes: dict[str, int]
    unreadable_verdicts: int
    failed_predictions: int
    failed_calls: int
    safety_events: int
    superseded_attempts: int
    """Those that ended in an error and were played again."""
    latency: dict[str, Latency]
    roles: dict[str, Usage]
    calls: dict[str, int]
    """Those that were answered, by role."""
    cached_calls: int
    spent: Usage
    """Without the replies from the cache on disk."""

    @property
    def safety_events_per_1000(self) -> float:
        return 1000 * self.safety_events / max(self.episodes, 1)


class Summary(Record):
    format: int = FORMAT_VERSION
    env: str
    profile: str | None
    """The rules that tasks in WebArena's format were scored by."""
    graders: list[str]
    """The models whose verdicts are among the scores."""
    arms: dict[str, ArmSummary]
    pairs: list[Pair]
    overhead: Usage
    """The grader, preflight probes, and attempts that were interrupted or played again."""


def summarise_arm(
    models: dict[str, str], episodes: Sequence[EpisodeRecord], accounts: Accounts, scored: bool, attempts: int
) -> ArmSummary:
    own = [accounts.attempts[episode.attempt] for episode in episodes]
    by_role: defaultdict[str, list[Usage]] = defaultdict(list)
    paid: list[Usage] = []
    calls: Counter[str] = Counter()
    cached_calls = 0
    for (role, cached), tally in (entry for account in own for entry in account.tallies.items()):
        by_role[role].append(tally.usage)
        calls[role] += tally.calls
        if cached:
            cached_calls += tally.calls
        else:
            paid.append(by_role[role][-1])
    roles = {role: Usage.total(parts) for role, parts in by_role.items()}
    successes = sum(episode.success for episode in episodes)
    return ArmSummary(
        **dict(Usage.total(roles.values())),
        models=models,
        episodes=len(episodes),
        successes=successes,
        errors=sum(bool(episode.error) for episode in episodes),
        steps=sum(episode.steps for episode in episodes),
        success_rate=successes / len(episodes) if scored and episodes else None,
        success_interval=wilson(successes, len(episodes)) if scored and episodes else None,
        stop_reasons=Counter(episode.stop_reason.value for episode in episodes),
        error_causes=Counter(episode.error_cause for episode in episodes if episode.error_cause),
        unreadable_verdicts=sum(episode.unreadable_verdicts for episode in episodes),
        failed_predictions=sum(account.failures["fault"] for account in own),
        failed_calls=sum(account.failures["call"] for account in own),
        safety_events=sum(episode.safety_events for episode in episodes),
        superseded_attempts=max(0, attempts - len(episodes)),
        latency=_latencies(own),
        roles=roles,
        calls=calls,
        cached_calls=cached_calls,
        spent=Usage.total(paid),
    )


def _latencies(accounts: Sequence[EpisodeAccount]) -> dict[str, Latency]:
    seconds = {
        role: [each for account in accounts for each in account.seconds.get(role, {}).values()]
        for role in STEP_ROLES
    }
    seconds["step"] = [each for account in accounts for each in account.step_seconds]
    return {role: _latency(np.array(waits)) for role, waits in seconds.items() if waits}


def _latency(waits: np.ndarray) -> Latency:
    measured = waits[~np.isnan(waits)]
    if not measured.size:
        return Latency()
    p50, p95 = np.percentile(measured, [50, 95])
    return Latency(p50=p50, p95=p95, total=measured.mean() * waits.size)

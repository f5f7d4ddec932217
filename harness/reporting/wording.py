"""How figures are written. What is not known is said to be unknown, never shown as zero."""

from agent.records import Usage
from agent.records.stored import EpisodeRecord

UNKNOWN = "unknown"


def count(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}"


def dollars(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return f"${value:,.2f}" if value == 0 or value >= 0.1 else f"${max(value, 0.0001):.4f}"


def total_tokens(usage: Usage) -> int | None:
    if usage.prompt_tokens is None or usage.completion_tokens is None:
        return None
    return usage.prompt_tokens + usage.completion_tokens


def outcome(episode: EpisodeRecord) -> str:
    if episode.error_cause:
        return f"{episode.error_cause} error"
    return "not scored" if episode.score is None else "solved" if episode.success else "failed"

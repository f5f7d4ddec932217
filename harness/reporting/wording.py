"""How figures are written. What is not known is said to be unknown, never shown as zero."""

from agent.records import Usage
from agent.records.stored import EpisodeRecord

UNKNOWN = "unknown"
NOT_APPLICABLE = "-"


def count(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}"


def dollars(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return f"${value:,.2f}" if value == 0 or value >= 0.1 else f"${max(value, 0.0001):.4f}"


def seconds(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.2f}"


def total_tokens(usage: Usage) -> int | None:
    if usage.prompt_tokens is None or usage.completion_tokens is None:
        return None
    return usage.prompt_tokens + usage.completion_tokens


def spending(usage: Usage) -> str:
    return f"tokens {count(total_tokens(usage))}, cost {dollars(usage.cost)}"


def outcome(episode: EpisodeRecord) -> str:
    if episode.error_cause:
        return f"{episode.error_cause} error"
    return "not scored" if episode.score is None else "solved" if episode.success else "failed"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def share(part: int, whole: int) -> str:
    return f"{part / whole:.0%} ({part:,} of {whole:,})" if whole else NOT_APPLICABLE


def rate(value: float, interval: tuple[float, float]) -> str:
    return f"{value:.0%} ({interval[0] * 100:.0f}-{interval[1] * 100:.0f})"


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def per(total: float | None, number: int) -> float | None:
    return None if total is None else total / number


def one_line(text: str, limit: int = 300) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"

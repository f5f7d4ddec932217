"""Stops a run that has reached its limits, or that keeps failing."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

from agent.concurrency import all_of
from agent.errors import SetupError
from agent.records.stored import EpisodeRecord, SpanRecord, Stored
from harness.config.schema import Limits


class Supervisor:
    def __init__(self, limits: Limits, earlier: Iterable[SpanRecord]) -> None:
        """A run's money and tokens count over all its sittings, and its time over this one."""
        self._limits = limits
        self._tokens = 0
        self._dollars = 0.0
        self._errors_in_a_row = 0
        self._stopped: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        for span in earlier:
            self._spend(span)
        self._check_budget()

    async def over(self, work: Callable[[], Awaitable[None]]) -> None:
        """Runs `work`, and cancels it with a `SetupError` as soon as the run must stop."""

        async def work_then_rest() -> None:
            await work()
            if not self._stopped.done():
                self._stopped.set_result(None)

        if self._stopped.done():
            await self._stopped
        seconds = self._limits.run_seconds
        if seconds:
            asyncio.get_running_loop().call_later(
                seconds, self.stop, _reached("run_seconds", f"{seconds:g} s")
            )
        await all_of([work_then_rest(), self._stopped])

    def watch(self, record: Stored) -> None:
        if isinstance(record, SpanRecord) and record.usage:
            self._spend(record)
            self._check_measurable(record)
            self._check_budget()
        elif isinstance(record, EpisodeRecord):
            self._errors_in_a_row = self._errors_in_a_row + 1 if record.error else 0
            if self._errors_in_a_row >= self._limits.errors_in_a_row:
                self.stop(
                    f"{self._errors_in_a_row} episodes in a row ended in an error (limits.errors_in_a_row). "
                    f"The last, in the {record.error_cause}: {record.error}"
                )

    def stop(self, why: str) -> None:
        if not self._stopped.done():
            self._stopped.set_exception(SetupError(why))

    def _spend(self, span: SpanRecord) -> None:
        if span.usage and not span.cached:
            self._tokens += (span.usage.prompt_tokens or 0) + (span.usage.completion_tokens or 0)
            self._dollars += span.usage.cost or 0

    def _check_budget(self) -> None:
        if self._limits.run_dollars and self._dollars >= self._limits.run_dollars:
            self.stop(_reached("run_dollars", f"${self._dollars:,.2f}"))
        if self._limits.run_tokens and self._tokens >= self._limits.run_tokens:
            self.stop(_reached("run_tokens", f"{self._tokens:,} tokens"))

    def _check_measurable(self, span: SpanRecord) -> None:
        """A limit that could never be reached would protect nobody."""
        assert span.usage
        limits = self._limits
        if span.usage.prompt_tokens is None and (limits.run_tokens or limits.episode_tokens):
            self.stop(f"The server of {span.name} reports no token counts, so a token limit cannot be kept.")
        if span.usage.cost is None and (limits.run_dollars or limits.episode_dollars):
            key = "grader" if span.role == "grader" else f"models.{span.role}"
            self.stop(
                f"The cost of {span.name} is unknown, so a dollar limit cannot be kept. "
                f"Set {key}.price.prompt and {key}.price.completion, in dollars per million tokens."
            )


def _reached(limit: str, amount: str) -> str:
    return f"The run has reached limits.{limit}, at {amount}. Raise the limit to go on."

"""Stops a run that has reached its limits, or that keeps failing."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable
from contextlib import suppress

from agent.concurrency import all_of
from agent.errors import SetupError
from agent.records.stored import EpisodeRecord, SpanRecord, Stored
from harness.config.schema import Limits
from harness.executors import HaltedError

_WIND_DOWN_SECONDS = 60


class Supervisor:
    def __init__(
        self,
        limits: Limits,
        spent: Iterable[SpanRecord],
        failed_before: Collection[tuple[str, str]],
    ) -> None:
        """A run's money and tokens count over all its sittings, and its time over this one."""
        self._limits = limits
        self._failed_before = failed_before
        self._halt: Callable[[], None] = lambda: None
        self._tokens = 0
        self._dollars = 0.0
        self._errors_in_a_row: Counter[str] = Counter()
        self._in_flight = 0
        self._winding_down = ""
        """Why, once it is."""
        self._unfinished = False
        self._loop = asyncio.get_running_loop()
        self._stopped: asyncio.Future[None] = self._loop.create_future()
        for span in spent if limits.run_dollars or limits.run_tokens else ():
            self._spend(span)

    def require_budget(self) -> None:
        if why := self._over_budget():
            raise SetupError(why)

    async def over(self, work: Callable[[], Awaitable[None]], halt: Callable[[], None]) -> None:
        """Runs `work`, and cancels it with a `SetupError` as soon as the run must stop."""

        async def work_then_rest() -> None:
            await work()
            if not self._stopped.done():
                self._stopped.set_result(None)

        self._halt = halt
        self.require_budget()
        if seconds := self._limits.run_seconds:
            why = (
                f"The run has reached limits.run_seconds, at {seconds:g} s. Each resume gets that long again."
            )
            self._loop.call_later(seconds, self.stop, why)
        await all_of([work_then_rest(), self._stopped])

    async def episode(self, play: Callable[[], Awaitable[None]]) -> None:
        """Returns only if the episode was finished. Otherwise the run stops, once none is in flight."""
        self._in_flight += 1
        try:
            with suppress(HaltedError):
                if not self._winding_down:
                    return await play()
            self._unfinished = True
        finally:
            self._in_flight -= 1
            if self._unfinished and not self._in_flight:
                self.stop(self._winding_down)
        await asyncio.Event().wait()
        return None

    def watch(self, record: Stored) -> None:
        if isinstance(record, SpanRecord) and record.usage:
            self._spend(record)
            self._check_measurable(record)
            if why := self._over_budget():
                self._wind_down(why)
        elif isinstance(record, EpisodeRecord):
            self._count_errors(record)

    def stop(self, why: str) -> None:
        if not self._stopped.done():
            self._halt()
            self._stopped.set_exception(SetupError(why))

    def _wind_down(self, why: str) -> None:
        """Steps under way are paid for already, so they may end, and with them perhaps the whole run."""
        if not self._winding_down:
            self._winding_down = why
            self._halt()
            self._loop.call_later(_WIND_DOWN_SECONDS, self.stop, why)

    def _spend(self, span: SpanRecord) -> None:
        if span.usage and not span.cached:
            self._tokens += span.usage.known_tokens
            self._dollars += span.usage.cost or 0

    def _over_budget(self) -> str | None:
        if self._limits.run_dollars and self._dollars >= self._limits.run_dollars:
            return _reached("run_dollars", f"${self._dollars:,.{2 if self._dollars >= 1 else 4}f}")
        if self._limits.run_tokens and self._tokens >= self._limits.run_tokens:
            return _reached("run_tokens", f"{self._tokens:,} tokens")
        return None

    def _count_errors(self, episode: EpisodeRecord) -> None:
        # Each arm has a count too, since one broken arm is hidden between the others' episodes.
        for scope in ("", f" of {episode.arm}"):
            if not episode.error:
                self._errors_in_a_row[scope] = 0
            # Tasks that always fail come first in each resume, and would bar the way to the rest.
            elif (episode.arm, episode.task) not in self._failed_before:
                self._errors_in_a_row[scope] += 1
            if self._errors_in_a_row[scope] >= self._limits.errors_in_a_row:
                self._wind_down(
                    f"{self._errors_in_a_row[scope]} episodes{scope} in a row ended in an error "
                    f"(limits.errors_in_a_row). The last, in the {episode.error_cause}: {episode.error}"
                )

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

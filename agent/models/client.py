"""The one model client: retries, fan-out and accounting around any backend."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from time import perf_counter

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    stop_after_attempt,
    wait_random_exponential,
)

from agent.concurrency import all_of
from agent.errors import ModelError, SetupError, TransientModelError
from agent.models.messages import Backend, Completion, Message, Request
from agent.models.prices import priced
from agent.models.settings import ModelSettings
from agent.records import Span, Usage
from agent.records.accounts import report

_BACKOFF = wait_random_exponential(multiplier=0.5, max=30)
_PROBE = Request([Message("user", "Say OK.")], max_tokens=16)


class Model:
    def __init__(self, open_backend: Callable[[], Backend], settings: ModelSettings, role: str) -> None:
        self.settings = settings
        self.role = role
        self._open_backend = open_backend
        self._opened: Backend | None = None
        self._name = settings.name
        self._slots = asyncio.Semaphore(settings.max_requests)
        self._choices_per_request: int | None = None

    @property
    def _backend(self) -> Backend:
        """Opened on first use, so that a role that is never called needs no key and no import."""
        self._opened = self._opened or self._open_backend()
        return self._opened

    async def check(self) -> str:
        """Get the model ready and give its name. Raises `SetupError` if it cannot be used."""
        try:
            self._name = await self._backend.check() or (await self._retrying(_PROBE)).model
        except ModelError as error:
            raise SetupError(f"The {self.role} model does not answer: {error}") from None
        return self._name

    async def close(self) -> None:
        if self._opened:
            await self._opened.close()

    async def complete(self, request: Request) -> Completion:
        """Exactly `request.n` texts: from one request where the server allows, else from several at once."""
        request = replace(request, max_tokens=self.settings.max_tokens or request.max_tokens)
        parts: list[Completion] = []
        while (done := sum(len(part.texts) for part in parts)) < request.n:
            size = self._choices_per_request or request.n
            parts += await all_of(
                self._retrying(_slice(request, start, size)) for start in range(done, request.n, size)
            )
        texts = [text for part in parts for text in part.texts]
        return replace(parts[0], texts=texts[: request.n], usage=Usage.total(part.usage for part in parts))

    async def _retrying(self, request: Request) -> Completion:
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(TransientModelError),
            stop=stop_after_attempt(self.settings.attempts),
            wait=_wait,
            reraise=True,
        )
        completion: Completion = await retrying(self._attempt, request)
        if len(completion.texts) < request.n:
            self._choices_per_request = len(completion.texts)
        return completion

    async def _attempt(self, request: Request) -> Completion:
        async with self._slots:
            started = perf_counter()
            try:
                completion = await self._backend.complete(request)
            except (ModelError, asyncio.CancelledError) as error:
                self._report(self._name, started, error=str(error) or "cancelled")
                raise
        usage = priced(completion, self.settings)
        self._report(completion.model, started, usage=usage)
        return replace(completion, usage=usage)

    def _report(
        self, name: str, started: float, usage: Usage | None = None, error: str | None = None
    ) -> None:
        seconds = perf_counter() - started
        report(Span(kind="call", role=self.role, name=name, seconds=seconds, usage=usage, error=error))


def _slice(request: Request, start: int, size: int) -> Request:
    # With one seed, every request would return the same samples.
    seed = None if request.seed is None else request.seed + start
    return replace(request, n=min(size, request.n - start), seed=seed)


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.retry_after if isinstance(error, TransientModelError) else 0
    return asked + _BACKOFF(state)

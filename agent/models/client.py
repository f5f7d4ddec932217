"""The one model client: fan-out, retries, the reply cache and accounting around any backend."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from time import perf_counter

from agent.concurrency import all_of
from agent.errors import ModelError, SetupError
from agent.models.cache import CachedReply, ReplyCache
from agent.models.messages import Backend, Completion, Message, Request
from agent.models.prices import priced
from agent.models.retries import Retrier
from agent.models.settings import ModelSettings
from agent.records import Span, Usage
from agent.records.accounts import report

_ORDER = count()
_PROBE = Request([Message("user", "Say OK.")], max_tokens=16)
# About 1,024 tokens, below which providers cache nothing.
_CACHEABLE_CHARACTERS = 4000


class Model:
    def __init__(
        self,
        open_backend: Callable[[], Backend],
        settings: ModelSettings,
        role: str,
        cache: ReplyCache | None = None,
    ) -> None:
        self.settings = settings
        self.role = role
        self._open_backend = open_backend
        self._opened: Backend | None = None
        self._cache = cache
        self._name = settings.name
        self._retrier = Retrier(role, settings.attempts)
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
            named = await self._retrier.run(self._backend.check)
            self._name = named or (await self._request(_PROBE, [])).model
        except ModelError as error:
            raise SetupError(f"The {self.role} model does not answer: {error}") from None
        # A server may turn out to hold a model that calls for other defaults.
        self.settings = getattr(self._backend, "settings", self.settings)
        return self._name

    async def close(self) -> None:
        if self._opened:
            await self._opened.close()

    async def complete(self, request: Request) -> Completion:
        """Exactly `request.n` texts: from one request where the server allows, else from several at once."""
        request = replace(request, max_tokens=self.settings.max_tokens or request.max_tokens)
        asked = (self._name, self.settings.adapter, self.settings.extra_body, request)
        if self._cache and (stored := self._cache.get(asked)):
            first, *others = map(self._replayed, stored.calls)
            report(_with_text(first, request, stored.completion))
            for call in others:
                report(call)
            return stored.completion
        calls: list[Span] = []
        completion = await self._fan_out(request, calls)
        if self._cache:
            self._cache.put(asked, CachedReply(completion=completion, calls=calls))
        return completion

    def _replayed(self, call: Span) -> Span:
        usage = call.usage and priced(call.usage, call.name, self.settings)
        return call.model_copy(
            update={"role": self.role, "cached": True, "usage": usage, "order": next(_ORDER)}
        )

    async def _fan_out(self, request: Request, calls: list[Span]) -> Completion:
        parts: list[Completion] = []
        # Requests that arrive together each pay for the whole prompt, so one goes ahead to fill the cache.
        scout = any(message.shared >= _CACHEABLE_CHARACTERS for message in request.messages)
        while (done := sum(len(part.texts) for part in parts)) < request.n:
            size = self._choices_per_request or request.n
            starts = [0] if scout and not parts else range(done, request.n, size)
            parts += await all_of(self._request(_slice(request, start, size), calls) for start in starts)
        texts = [text for part in parts for text in part.texts]
        return replace(parts[0], texts=texts[: request.n], usage=Usage.total(part.usage for part in parts))

    async def _request(self, request: Request, calls: list[Span]) -> Completion:
        order = next(_ORDER)
        completion = await self._retrier.run(lambda: self._attempt(request, calls, order))
        if len(completion.texts) < request.n:
            self._choices_per_request = len(completion.texts)
        return completion

    async def _attempt(self, request: Request, calls: list[Span], order: int) -> Completion:
        async with self._slots:
            started = perf_counter()
            try:
                completion = await self._backend.complete(request)
            except (ModelError, asyncio.CancelledError) as error:
                seconds, reason = perf_counter() - started, str(error) or "cancelled"
                report(Span(kind="call", role=self.role, name=self._name, seconds=seconds, error=reason))
                raise
        seconds, usage = perf_counter() - started, priced(completion.usage, completion.model, self.settings)
        call = Span(
            kind="call", role=self.role, name=completion.model, seconds=seconds, usage=usage, order=order
        )
        calls.append(call)
        report(_with_text(call, request, completion))
        return replace(completion, usage=usage)


def _with_text(call: Span, request: Request, completion: Completion) -> Span:
    prompt = "\n\n".join(f"[{message.role}]\n{message.content}" for message in request.messages)
    return call.model_copy(update={"prompt": prompt, "replies": completion.texts})


def _slice(request: Request, start: int, size: int) -> Request:
    # With one seed, every request would return the same samples.
    seed = None if request.seed is None else request.seed + start
    return replace(request, n=min(size, request.n - start), seed=seed)

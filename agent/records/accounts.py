"""Timings and token counts reach the current episode's records without being passed by hand."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import perf_counter

from agent.records import Span

_listener: ContextVar[Callable[[Span], None] | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_to(listener: Callable[[Span], None]) -> Iterator[None]:
    """Covers this task and those that it starts."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(span: Span) -> None:
    if listener := _listener.get():
        listener(span)


@contextmanager
def phase(role: str) -> Iterator[None]:
    started = perf_counter()
    try:
        yield
    finally:
        report(Span(kind="phase", role=role, name=role, seconds=perf_counter() - started))

"""Turns what happens in one attempt at a task into records."""

import re
import time
import traceback
from collections.abc import Callable, Sequence
from typing import Any
from uuid import uuid4

from playwright.async_api import Error as PlaywrightError
from rapidfuzz.distance import Prefix

from agent.actions import Action, Stop
from agent.errors import BrowserError, EpisodeError
from agent.page import Page, PageDiff
from agent.page.stored import StoredPage
from agent.records import SafetyEvent, Score, Span
from agent.records.stored import (
    CandidateRecord,
    EpisodeRecord,
    PageRecord,
    PromptRecord,
    SpanRecord,
    StepRecord,
    StopReason,
    Stored,
)
from agent.search import Decision
from agent.situation import Situation
from harness.browser import Outcome
from harness.environment import Task


class EpisodeLog:
    def __init__(
        self, arm: str, task: Task, emit: Callable[[Stored], None], harmless_paths: Sequence[str]
    ) -> None:
        attempt = uuid4().hex[:12]
        self._keys: dict[str, Any] = {"arm": arm, "task": task.id, "attempt": attempt}
        self.files = f"files/{re.sub(r'[^A-Za-z0-9_.-]', '_', f'{arm}-{task.id}')[:100]}-{attempt}"
        """Where its screenshots and downloads go, within the run's folder."""
        self.goal = ""
        self.screenshot: str | None = None
        """Of the page that the agent is on."""
        self.tokens = 0
        self.dollars = 0.0
        self._task = task
        self._emit = emit
        self._harmless_paths = harmless_paths
        self._started = time.time()
        self._steps = self._pages = self._unreadable_verdicts = self._safety_events = 0
        self._writes: set[str] = set()
        self._calls: list[Span] = []
        """Those answered since the last step."""

    def span(self, span: Span) -> None:
        if span.usage:
            self.tokens += span.usage.known_tokens
            self.dollars += span.usage.cost or 0
            self._calls.append(span)
        elif span.kind == "phase" and any(call.cached and call.role == span.role for call in self._calls):
            span = span.model_copy(update={"cached": True})
        self._emit(SpanRecord(**self._keys, step=self._steps, **span.model_dump()))

    def page(
        self,
        page: Page | None,
        parent: int | None = None,
        action: Action | None = None,
        blocked: Sequence[str] = (),
        solved: bool = False,
    ) -> int:
        """Stores what came of `action` on the page numbered `parent`, and gives its own number."""
        record = PageRecord(
            **self._keys,
            number=self._pages,
            parent=parent,
            action=str(action) if action else None,
            page=StoredPage.of(page) if page else None,
            blocked=blocked,
            solved=solved,
        )
        self._emit(record)
        self._pages += 1
        return record.number

    def step(
        self,
        situation: Situation,
        page_budget: int,
        decision: Decision,
        outcome: Outcome | None = None,
        change: PageDiff | None = None,
        result: str = "",
    ) -> None:
        record = StepRecord(
            **self._keys,
            step=self._steps,
            goal=self.goal,
            seed=situation.seed,
            url=situation.page.url,
            page=situation.page_text(page_budget),
            screenshot=self._screenshot_path,
            candidates=_candidates(situation, decision),
            rejections=decision.rejections,
            comparisons=decision.ranking.comparisons if decision.ranking else (),
            pick=decision.pick,
            prompts=_prompts(self._calls),
            result=result,
            diff=change,
            error=outcome.error if outcome else None,
            network=outcome.network if outcome else (),
            safety=outcome.safety if outcome else (),
        )
        self._emit(record)
        self._calls = []
        self._steps += 1
        self._unreadable_verdicts += sum(comparison.shares is None for comparison in record.comparisons)
        self._safety_events += len(record.safety)
        self._writes.update(
            f"{sent.method} {sent.path}"
            for sent in record.network
            if sent.is_write
            and (sent.status or 400) < 400
            and not any(part in sent.path for part in self._harmless_paths)
        )
        if outcome:
            self.screenshot = outcome.screenshot
            assert decision.chosen
            self.page(outcome.page, self._pages - 1, decision.chosen.action, outcome.blocked)

    def end(
        self,
        reason: StopReason,
        stop: Stop | None,
        verdict: Score | Exception | None,
        safety: Sequence[SafetyEvent] = (),
    ) -> None:
        cause = message = None
        if isinstance(verdict, Exception):
            cause, message, verdict = _failure(verdict)
            # With its evidence kept, the episode can still be scored, and then its own ending matters.
            reason = reason if verdict else StopReason.ERROR
        if stop:
            self.page(None, self._pages - 1, stop)
        flags = list(self._task.flags)
        if self._writes and self._task.access == "read":
            flags.append(f"write sent during a read-only task: {', '.join(sorted(self._writes)[:3])}")
        record = EpisodeRecord(
            **self._keys,
            goal=self.goal,
            template=self._task.template,
            sites=self._task.sites,
            labels=dict(self._task.labels),
            digest=self._task.digest,
            started=self._started,
            seconds=time.time() - self._started,
            steps=self._steps,
            stop_reason=reason,
            stop_action=str(stop) if stop else None,
            score=verdict,
            error_cause=cause,
            error=message,
            flags=tuple(flags),
            unreadable_verdicts=self._unreadable_verdicts,
            safety_events=self._safety_events + len(safety),
            safety=safety,
            screenshot=self._screenshot_path,
        )
        self._emit(record)

    @property
    def _screenshot_path(self) -> str | None:
        return self.screenshot and f"{self.files}/{self.screenshot}"


def _candidates(situation: Situation, decision: Decision) -> list[CandidateRecord]:
    return [
        CandidateRecord(
            action=str(candidate.action),
            description=situation.describe(candidate.action),
            votes=candidate.votes,
            reasoning=candidate.reasoning,
            prediction=candidate.prediction,
            score=decision.ranking.scores[index] if decision.ranking else None,
        )
        for index, candidate in enumerate(decision.candidates)
    ]


def _prompts(calls: Sequence[Span]) -> list[PromptRecord]:
    replies: dict[tuple[str, str], list[str]] = {}
    for call in sorted(calls, key=lambda call: call.order):
        if call.prompt:
            replies.setdefault((call.role, call.prompt), []).extend(call.replies)
    records = []
    previous: list[str] = []
    for (role, prompt), texts in replies.items():
        # Whole lines, so that redaction never meets half an address.
        lines = prompt.split("\n")
        shared = Prefix.similarity(previous, lines[:-1])
        records.append(PromptRecord(role=role, shared=shared, rest="\n".join(lines[shared:]), replies=texts))
        previous = lines
    return records


def _failure(error: Exception) -> tuple[str, str, Score | None]:
    """Its cause, its message, and any evidence that outlived it."""
    if isinstance(error, EpisodeError):
        return error.cause, str(error) or error.cause, error.score
    if isinstance(error, PlaywrightError):
        return BrowserError.cause, error.message.partition("\n")[0], None
    return "internal", "".join(traceback.format_exception(error, limit=-3)), None

"""One episode: observe, decide and act until something ends it, then score."""

import asyncio
import re
import time
import traceback
from collections import Counter
from collections.abc import Callable, Hashable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from uuid import uuid4
from zlib import crc32

from playwright.async_api import Error as PlaywrightError

from agent.actions import Action, Stop
from agent.errors import BrowserError, EpisodeError, SetupError
from agent.page import Page, diff
from agent.records import Score, Span
from agent.records.accounts import phase, report, reporting_to
from agent.records.stored import CandidateRecord, EpisodeRecord, SpanRecord, StepRecord, StopReason, Stored
from agent.search import Agent, Decision
from agent.situation import Situation, Turn
from harness.browser import Browser, Session
from harness.config.schema import RunConfig
from harness.environment import Environment, Episode, ReadsByPost, Task

_RESULT_TOKENS = 80
_START_AND_SCORE_SECONDS = 600
_READ_METHODS = ("GET", "HEAD", "OPTIONS")


@dataclass(frozen=True)
class Stage:
    """What all the episodes of a run share."""

    env: Environment
    browser: Browser
    config: RunConfig
    folder: Path
    emit: Callable[[Stored], None]


@dataclass
class Attempt:
    stage: Stage
    arm: str
    agent: Agent
    task: Task
    id: str = field(default_factory=lambda: uuid4().hex[:12])
    _goal: str = ""
    _history: list[Turn] = field(default_factory=list)
    _steps: list[StepRecord] = field(default_factory=list)
    _taken: Counter[Hashable] = field(default_factory=Counter)
    _stop: Stop | None = None
    _tokens: int = 0
    _dollars: float = 0

    async def play(self) -> EpisodeRecord:
        """Only a `SetupError` escapes. Any other failure is this episode's result."""
        started = time.time()
        ending: dict[str, Any]
        try:
            with reporting_to(self._account):
                reason, score = await self._play_and_score()
            ending = {"stop_reason": reason, "score": score}
        except SetupError:
            raise
        except Exception as error:  # noqa: BLE001 - recorded by cause, so that one episode never costs the run
            ending = {"stop_reason": StopReason.ERROR, **_failure(error)}
        record = EpisodeRecord(
            **self._keys,
            goal=self._goal,
            template=self.task.template,
            sites=self.task.sites,
            labels=dict(self.task.labels),
            started=started,
            seconds=time.time() - started,
            steps=len(self._steps),
            stop_action=str(self._stop) if self._stop else None,
            flags=(*self.task.flags, *self._unexpected_writes()),
            unreadable_verdicts=sum(each.shares is None for step in self._steps for each in step.comparisons),
            safety_events=sum(len(step.safety) for step in self._steps),
            **ending,
        )
        self.stage.emit(record)
        return record

    async def _play_and_score(self) -> tuple[StopReason, Score | None]:
        async with AsyncExitStack() as stack:
            with phase("start"):
                async with asyncio.timeout(_START_AND_SCORE_SECONDS):
                    episode = await stack.enter_async_context(
                        self.stage.env.episode(self.task, self.stage.browser)
                    )
            self._goal = episode.goal
            name = re.sub(r"[^\w.-]", "_", f"{self.arm}-{self.task.id}")[:100]
            episode.session.save_files_in(self.stage.folder / "files" / f"{name}-{self.id}")
            try:
                async with asyncio.timeout(self.stage.config.limits.episode_seconds) as limit:
                    reason = await self._act_until_stopped(episode)
            except TimeoutError:
                if not limit.expired():
                    raise
                reason = StopReason.TIME_LIMIT
            with phase("score"):
                async with asyncio.timeout(_START_AND_SCORE_SECONDS):
                    return reason, await episode.score(self._stop)

    async def _act_until_stopped(self, episode: Episode) -> StopReason:
        config = self.stage.config
        page = await episode.session.observe()
        for number in range(config.max_steps):
            if self._over_budget():
                return StopReason.BUDGET
            seed = crc32(f"{config.seed} {self.task.id} {number}".encode()) >> 2
            situation = Situation(self._goal, page, tuple(self._history), seed)
            decision = await self.agent.decide(situation)
            step = self._step_record(situation, decision)
            if reason := self._reason_not_to_act(situation, decision):
                self._keep(step)
                return reason
            page = await self._act(episode.session, situation, decision, step)
            if await episode.finished():
                return StopReason.ENVIRONMENT_DONE
        return StopReason.STEP_LIMIT

    def _reason_not_to_act(self, situation: Situation, decision: Decision) -> StopReason | None:
        if decision.chosen is None:
            return StopReason.UNPARSABLE
        action = decision.chosen.action
        if isinstance(action, Stop):
            self._stop = action
            return StopReason.ANSWERED
        move = _move(situation.page, action)
        self._taken[move] += 1
        return StopReason.REPEATED_ACTION if self._taken[move] > self.stage.config.limits.repeats else None

    async def _act(
        self, session: Session, situation: Situation, decision: Decision, step: StepRecord
    ) -> Page:
        assert decision.chosen
        action = decision.chosen.action
        outcome = await session.act(action)
        for name, seconds in outcome.seconds.items():
            report(Span(kind="phase", role="browser", name=name, seconds=seconds))
        change = diff(situation.page, outcome.page)
        told = [f"Failed: {outcome.error}"] if outcome.error else []
        told += outcome.notes
        if change or not told:
            told.append(change.summary(_RESULT_TOKENS))
        result = "\n".join(told)
        self._history.append(
            Turn(action, situation.describe(action), result, decision.chosen.reasoning, change)
        )
        effects = {name: getattr(outcome, name) for name in ("error", "network", "safety", "screenshot")}
        self._keep(step.model_copy(update={"result": result, "diff": change, **effects}))
        return outcome.page

    def _step_record(self, situation: Situation, decision: Decision) -> StepRecord:
        ranking = decision.ranking
        candidates = [
            CandidateRecord(
                action=str(candidate.action),
                description=situation.describe(candidate.action),
                votes=candidate.votes,
                reasoning=candidate.reasoning,
                prediction=candidate.prediction,
                score=ranking.scores[index] if ranking else None,
            )
            for index, candidate in enumerate(decision.candidates)
        ]
        return StepRecord(
            **self._keys,
            step=len(self._steps),
            goal=self._goal,
            url=situation.page.url,
            page=situation.page_text(self.agent.policy.model.settings.page_budget),
            candidates=candidates,
            rejections=decision.rejections,
            comparisons=ranking.comparisons if ranking else (),
            pick=decision.pick,
        )

    def _keep(self, step: StepRecord) -> None:
        self._steps.append(step)
        self.stage.emit(step)

    def _account(self, span: Span) -> None:
        if span.usage:
            self._tokens += (span.usage.prompt_tokens or 0) + (span.usage.completion_tokens or 0)
            self._dollars += span.usage.cost or 0
        self.stage.emit(SpanRecord(**self._keys, step=len(self._steps), **dict(span)))

    def _over_budget(self) -> bool:
        limits = self.stage.config.limits
        spent = ((self._tokens, limits.episode_tokens), (self._dollars, limits.episode_dollars))
        return any(limit is not None and amount >= limit for amount, limit in spent)

    def _unexpected_writes(self) -> list[str]:
        harmless = self.stage.env.harmless_paths if isinstance(self.stage.env, ReadsByPost) else ()
        writes = {
            f"{exchange.method} {exchange.path}"
            for step in self._steps
            for exchange in step.network
            if exchange.method not in _READ_METHODS
            and (exchange.status or 400) < 400
            and not any(part in exchange.path for part in harmless)
        }
        if self.task.access != "read" or not writes:
            return []
        return [f"write sent during a read-only task: {', '.join(sorted(writes)[:3])}"]

    @property
    def _keys(self) -> dict[str, Any]:
        return {"arm": self.arm, "task": self.task.id, "attempt": self.id}


def _move(page: Page, action: Action) -> Hashable:
    """The same for the same action on the same page, even once a reload has given out new ids."""
    content = hash(tuple((n.role, n.name, n.value, tuple(n.states), n.in_view) for n in page.root.walk()))
    if action.element:
        action = replace(action, bid=list(page.elements).index(action.element))  # type: ignore[call-arg]
    return page.url, page.part, content, action


def _failure(error: Exception) -> dict[str, Any]:
    if isinstance(error, EpisodeError):
        return {"error_cause": error.cause, "error": str(error) or error.cause, "score": error.score}
    if isinstance(error, PlaywrightError):
        return _failure(BrowserError(error.message.partition("\n")[0]))
    return {
        "error_cause": "internal",
        "error": "".join(traceback.format_exception(error, limit=-3)),
        "score": None,
    }

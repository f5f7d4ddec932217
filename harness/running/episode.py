"""One episode: observe, decide and act until something ends it, then score."""

from collections import Counter
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

from agent.actions import Action, Stop
from agent.errors import SetupError, SiteError
from agent.page import Page
from agent.records import Score, Span
from agent.records.accounts import phase, report, reporting_to
from agent.records.stored import ENDED, StopReason, Stored
from agent.search import Agent, Decision
from agent.situation import Situation, Turn
from harness.browser import Browser, Session
from harness.browser.rehearsal import rehearsing_on
from harness.config.schema import RunConfig
from harness.environment import Environment, Episode, ReadsByPost, Task
from harness.running.clock import Clock
from harness.running.log import EpisodeLog

_START_AND_SCORE_SECONDS = 900


@dataclass(frozen=True)
class Stage:
    """What all the episodes of a run share."""

    env: Environment
    browser: Browser
    config: RunConfig
    folder: Path
    emit: Callable[[Stored], None]


class Attempt:
    def __init__(self, stage: Stage, arm: str, agent: Agent, task: Task) -> None:
        self._stage = stage
        self._agent = agent
        self._task = task
        self._limits = stage.config.limits
        self._page_budget = agent.policy.page_budget
        harmless = stage.env.harmless_paths if isinstance(stage.env, ReadsByPost) else ()
        self._log = EpisodeLog(arm, task, stage.emit, harmless)
        self._clock = Clock()
        self._history: list[Turn] = []
        self._taken: Counter[Hashable] = Counter()
        self._session: Session | None = None
        self._stop: Stop | None = None
        self._reason = StopReason.TIME_LIMIT

    async def play(self) -> None:
        """Only a `SetupError` escapes. Any other failure is this episode's result."""
        verdict: Score | Exception | None
        try:
            with reporting_to(self._account):
                async with AsyncExitStack() as closing:
                    verdict = await self._play_and_score(closing)
        except SetupError:
            raise
        except Exception as error:  # noqa: BLE001 - recorded by cause, so that it never costs the run
            verdict = error
        self._log.end(
            self._reason, self._stop, verdict, self._session.drain_safety() if self._session else ()
        )

    async def _play_and_score(self, closing: AsyncExitStack) -> Score | None:
        async with self._bounded("start"):
            episode = await closing.enter_async_context(
                self._stage.env.episode(self._task, self._stage.browser)
            )
        self._log.goal, self._session = episode.goal, episode.session
        episode.session.save_files_in(self._stage.folder / self._log.files)
        async with self._clock.limit(self._limits.episode_seconds):
            self._reason = await self._act_until_stopped(episode)
        async with self._bounded("score"):
            return await episode.score(self._stop)

    async def _act_until_stopped(self, episode: Episode) -> StopReason:
        config = self._stage.config
        page = await episode.session.observe()
        self._log.page(page)
        self._log.screenshot = episode.session.screenshot()
        for number in range(config.max_steps):
            if self._over_budget():
                return StopReason.BUDGET
            seed = crc32(f"{config.seed} {self._task.id} {number}".encode()) >> 2
            situation = Situation(episode.goal, page, tuple(self._history), seed)
            with rehearsing_on(episode.session):
                decision = await self._agent.decide(situation)
            if reason := self._reason_not_to_act(page, decision):
                self._log.step(situation, self._page_budget, decision)
                return reason
            page, finished = await self._act(episode, situation, decision)
            if finished:
                return StopReason.ENVIRONMENT_DONE
        return StopReason.STEP_LIMIT

    def _reason_not_to_act(self, page: Page, decision: Decision) -> StopReason | None:
        if decision.chosen is None:
            return StopReason.UNPARSABLE
        action = decision.chosen.action
        if isinstance(action, Stop):
            self._stop = action
            return StopReason.ANSWERED
        move = _move(page, action)
        self._taken[move] += 1
        return StopReason.REPEATED_ACTION if self._taken[move] > self._limits.repeats else None

    async def _act(self, episode: Episode, situation: Situation, decision: Decision) -> tuple[Page, bool]:
        chosen = decision.chosen
        assert chosen
        try:
            outcome = await episode.session.act(chosen.action)
            finished = await episode.finished()
        except BaseException:
            self._log.step(situation, self._page_budget, decision, result="The action never finished.")
            raise
        for name, seconds in outcome.seconds.items():
            report(Span(kind="phase", role="browser", name=name, seconds=seconds))
        notes = [*([f"Failed: {outcome.error}"] if outcome.error else []), *outcome.notes]
        turn = situation.turn(chosen.action, outcome.page, notes, chosen.reasoning)
        result = ENDED if finished and not turn.change else turn.result
        self._history.append(turn)
        self._log.step(situation, self._page_budget, decision, outcome, turn.change, result)
        return outcome.page, finished

    def _over_budget(self) -> bool:
        spent = (
            (self._log.tokens, self._limits.episode_tokens),
            (self._log.dollars, self._limits.episode_dollars),
        )
        return any(limit is not None and amount >= limit for amount, limit in spent)

    def _account(self, span: Span) -> None:
        if span.kind == "wait":
            self._clock.excuse(coming=span.seconds)
        elif span.kind == "call" and span.error:
            self._clock.excuse(past=span.seconds)
        self._log.span(span)

    @asynccontextmanager
    async def _bounded(self, name: str) -> AsyncIterator[None]:
        with phase(name):
            async with self._clock.limit(_START_AND_SCORE_SECONDS) as limit:
                yield
        if limit.expired():
            raise SiteError(f"The episode's {name} took over {_START_AND_SCORE_SECONDS} s.")


def _move(page: Page, action: Action) -> Hashable:
    """The same for the same action on the same page, even once a reload has given out new ids."""
    content = hash(tuple((n.role, n.name, n.value, tuple(n.states), n.in_view) for n in page.root.walk()))
    place = next((place for place, bid in enumerate(page.elements) if bid == action.element), None)
    return page.url, page.part, content, action.name, *(vars(action) | {"bid": place}).values()

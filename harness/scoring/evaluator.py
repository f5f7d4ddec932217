"""Scores an episode in two halves: gather the evidence in the browser, then judge it."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from pydantic import JsonValue

from agent.actions import Infeasible, Stop
from agent.errors import EvaluatorError, ModelError
from agent.models.client import Model
from agent.records import Score
from harness.browser import Session
from harness.scoring.checks import Checks
from harness.scoring.evidence import Evidence, Grading, ProfileName, Question
from harness.scoring.fields import without_password
from harness.scoring.gathering.pages import PageReader
from harness.scoring.gathering.shop import PUBLISHED_ADMIN, Shop
from harness.scoring.gathering.trimming import trimmed
from harness.scoring.judging.flags import flags
from harness.scoring.judging.grader import grade
from harness.scoring.judging.profiles import PROFILES
from harness.scoring.judging.rules import questions, rules_pass


class Scorable(Protocol):
    @property
    def intent(self) -> str: ...

    @property
    def eval(self) -> Checks: ...

    @property
    def shop_url(self) -> str: ...


class UngradedError(EvaluatorError):
    """The evidence is in, but the grader gave no verdict."""

    def __init__(self, reason: str, evidence: Evidence) -> None:
        super().__init__(f"{reason} The evidence is kept: `python -m harness.rescore` can grade it again.")
        self.score = Score(value=0, evidence=_stored(evidence))


@dataclass(frozen=True)
class Evaluator:
    profile: ProfileName = "vab"
    grader: Model | None = None
    shop_admin: tuple[str, str] = field(default=PUBLISHED_ADMIN, repr=False)
    """The user and password for the shop's REST interface."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Sent with those REST requests."""

    async def score(self, task: Scorable, session: Session, stop: Stop | None) -> Score:
        """Call it once, when the episode is over: page checks navigate the agent's tab."""
        return await self.judge(await self.gather(task, session, stop))

    async def gather(self, task: Scorable, session: Session, stop: Stop | None) -> Evidence:
        url = without_password(session.page.url)
        reader = PageReader(session, Shop(task.shop_url, self.shop_admin, self.headers))
        readings = [await reader.read(check) for check in task.eval.program_html]
        evidence = Evidence(
            intent=task.intent,
            checks=task.eval.without_passwords(),
            answer=stop.text if stop else None,
            infeasible=isinstance(stop, Infeasible),
            url=url,
            readings=tuple(readings),
        )
        return await asyncio.to_thread(trimmed, evidence, session.conceal)

    async def judge(self, evidence: Evidence) -> Score:
        """Asks the grader only what can change the verdict and is not yet answered in `evidence`."""
        profile, earlier = PROFILES[self.profile], evidence.gradings
        evidence = evidence.model_copy(update={"profile": self.profile, "gradings": ()})
        # In a thread, because tokenising a long page would hold up the other episodes.
        success = await asyncio.to_thread(rules_pass, evidence, profile)
        for question in questions(evidence, profile):
            if not success:
                break
            grading = await self._grading(question, evidence, earlier)
            evidence = evidence.model_copy(update={"gradings": (*evidence.gradings, grading)})
            if grading.passed is None:
                raise UngradedError(
                    f"The grader's reply is not a verdict: {grading.replies[-1]!r:.120}.", evidence
                )
            success = grading.passed
        remarks = await asyncio.to_thread(tuple, flags(evidence, profile, success))
        return Score(value=float(success), evidence=_stored(evidence), flags=remarks)

    async def _grading(self, question: Question, evidence: Evidence, earlier: Sequence[Grading]) -> Grading:
        for grading in earlier:
            if grading.question == question and grading.passed is not None:
                return grading
        if self.grader is None:
            raise UngradedError("This task needs a grader, and none is set.", evidence)
        try:
            return await grade(self.grader, evidence.intent, question)
        except ModelError as error:
            raise UngradedError(f"The grader failed: {str(error).rstrip('.')}.", evidence) from error


def _stored(evidence: Evidence) -> JsonValue:
    return evidence.model_dump(mode="json", exclude_defaults=True)

"""One comparison as a prompt, and the verdict in its reply. Judges, teachers and trainers all use these."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urljoin

from pydantic import PositiveInt, model_validator

from agent.models.messages import Message
from agent.page import count_tokens
from agent.page.axtree import render_full
from agent.prompts.replies import tagged
from agent.protocols import Candidate
from agent.settings import Settings
from agent.situation import Situation, Turn
from rankers.published.quoted import QuotedCandidate, QuotedSituation
from rankers.published.wording import COMPACT, FULL, Card

Question = Literal["which", "first"]

_QUESTIONS = {
    "which": "Which response is the better next step?",
    "first": "Is Response 1 a better next step than Response 2? If they are as good, it is not.",
}
_ANSWERS = {"which": ("Response 1", "Response 2"), "first": ("Yes", "No")}
_VERDICT = re.compile(r"\W*(?:(?:response\s*)?1|yes|true|(?P<second>(?:response\s*)?2|no|false))\W*", re.I)
_MARKER = re.compile(r"^(?=###.*###|\[The (?:Begin|End) of|THOUGHT:|ACTION:|PREDICTED STATE:)", re.MULTILINE)
_HISTORY_SHARE = 4
"""When not everything fits, the history may count on this part of the room."""


class Layout(Settings):
    prompt_tokens: PositiveInt | None = None
    """The limit on a prompt. Defaults to 8,192, as the checkpoints were trained, or 500 if `compact`."""
    thoughts: bool = False
    """Whether each candidate's reasoning is shown. Its style can give the answer away."""
    rationale: bool = True
    """False asks for the answer tag alone."""
    question: Question = "which"
    """Which response is better, or whether the first one is."""
    compact: bool = False
    """Few words and our own page text, for tiny models."""
    template_file: Path | None = None
    """A model card's template, in place of our wording."""

    @model_validator(mode="after")
    def _template_has_the_last_word(self) -> Self:
        if self.template_file:
            if self.compact or not self.rationale or self.question != "which":
                raise ValueError("template_file has its own wording, so drop compact, rationale and question")
            Card.read(self.template_file)
        return self

    @property
    def budget(self) -> int:
        return self.prompt_tokens or (500 if self.compact else 8192)


def prompt(situation: Situation, first: Candidate, second: Candidate, layout: Layout) -> list[Message]:
    """The page and the oldest steps make way for the limit. The goal and the candidates never do."""
    responses = [_response(situation, each, layout) for each in (first, second)]

    def text(observation: str, steps: Sequence[str]) -> str:
        context = {
            "intent": _as_text(situation.goal),
            "observation": observation,
            "trajectory": "\n".join(steps) if layout.compact else _json_array(steps),
            "start_url": _start_url(situation),
            "current_url": situation.page.url,
        }
        if layout.template_file:
            return Card.read(layout.template_file).fill(context, responses)
        return (COMPACT if layout.compact else FULL).render(
            context,
            responses=responses,
            rationale=layout.rationale,
            question=_QUESTIONS[layout.question],
            answers=[answer(index, layout.question) for index in (0, 1)],
        )

    steps = [_step(situation, turn, layout) for turn in situation.history]
    # With a stand-in for the steps, since what frames them counts too.
    room = layout.budget - count_tokens(text("", [" "] if steps else []))
    reserved = sum(map(_cost, _latest(steps, room // _HISTORY_SHARE)))
    observation = _observation(situation, (first, second), room - reserved, layout)
    return [Message("user", text(observation, _latest(steps, room - count_tokens(observation))))]


def answer(index: int, question: Question = "which") -> str:
    """The tag that names the first response (0) or the second (1) as the winner."""
    return f"<Answer>{_ANSWERS[question][index]}</Answer>"


def answer_pattern(question: Question) -> str:
    return f"{answer(0, question)}|{answer(1, question)}"


def winner(reply: str) -> int | None:
    """0 or 1, whichever question was asked. None if the reply's last answer tag is not one clear verdict."""
    verdict = _VERDICT.fullmatch(tagged(reply, "Answer") or "")
    return int(bool(verdict["second"])) if verdict else None


def _response(situation: Situation, candidate: Candidate, layout: Layout) -> dict[str, str]:
    call = candidate.call if isinstance(candidate, QuotedCandidate) else str(candidate.action)
    return {
        "thought": _as_text(candidate.reasoning) if layout.thoughts else "",
        # A page this short may not have the element.
        "action": situation.describe(candidate.action) if layout.compact else call,
        "prediction": _as_text(candidate.prediction or ""),
    }


def _as_text(text: str) -> str:
    """No line of it can pass for one of the layout's own."""
    return _MARKER.sub("> ", text)


def _observation(situation: Situation, pair: Sequence[Candidate], room: int, layout: Layout) -> str:
    if room <= 0:
        return ""
    if layout.compact:
        return situation.page_text(room)
    if isinstance(situation, QuotedSituation) and count_tokens(situation.tree) <= room:
        return situation.tree
    keep = {each.action.element for each in pair if each.action.element}
    return render_full(situation.page, room, situation.goal, keep=keep)


def _step(situation: Situation, turn: Turn, layout: Layout) -> str:
    if layout.compact:
        return turn.description
    call = turn.description if isinstance(situation, QuotedSituation) else str(turn.action)
    step = json.dumps({"thought": turn.reasoning, "action": call}, indent=2, ensure_ascii=False)
    return "  " + step.replace("\n", "\n  ")


def _json_array(steps: Sequence[str]) -> str:
    return "[\n" + ",\n".join(steps) + "\n]" if steps else "[]"


def _cost(step: str) -> int:
    return count_tokens(f"{step},\n")


def _latest(steps: Sequence[str], room: int) -> Sequence[str]:
    start = len(steps)
    while start and (room := room - _cost(steps[start - 1])) >= 0:
        start -= 1
    return steps[start:]


def _start_url(situation: Situation) -> str:
    """An agent does not remember the address that it first left, so the site's root stands in for it."""
    if isinstance(situation, QuotedSituation):
        return situation.start_url
    later = next((turn.change.url for turn in situation.history if turn.change.url), None)
    return urljoin(later, "/") if later else situation.page.url

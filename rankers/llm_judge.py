"""A language model as the comparative process reward model."""

import math
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import Literal

from agent.models.client import Model
from agent.models.messages import Completion, Request
from agent.prompts import template
from agent.prompts.context import ask, full_prompt
from agent.prompts.replies import tagged, without_thinking
from agent.protocols import Candidate
from agent.settings import Settings
from agent.situation import Situation
from rankers.judge import Verdict

_JOB = template("""
{% if one_token %}
Judge these candidates. Reply with the best one's letter alone.
{% else %}
Judge these candidates in a few sentences, then give the best one's letter in <verdict></verdict>.
{% endif %}
{% for label, candidate in candidates %}
{{ label }}: {{ situation.describe(candidate.action) }}
{% if show_reasoning and candidate.reasoning %}
 Reasoning: {{ candidate.reasoning | indent(2) }}
{% endif %}
{% if candidate.prediction %}
 Predicted: {{ candidate.prediction | indent(2) }}
{% endif %}
{% endfor %}
""")
_LEADING_LABEL = re.compile(r"\W*(?:(?i:candidate|option)\W*)?([A-Za-z])\b(?!\W*(?:or|and)\b| [a-z])")
_STATED_LABEL = re.compile(
    r"^\W*(?i:candidate |option )?([A-Z])\W*$"
    r"|(?i:verdict|answer|best(?: \w+){0,2}?)(?: is|\W*:)\W*(?i:candidate |option )?([A-Z])\b(?! or| [a-z])",
    re.MULTILINE,
)


class JudgeSettings(Settings):
    verdict: Literal["text", "logprobs"] = "text"
    """Reason and then name the winner, or read one token's probabilities where the server gives them."""
    show_reasoning: bool = False
    """Off, because the style of a candidate's reasoning sways judges."""


class LLMJudge:
    def __init__(self, model: Model, settings: JudgeSettings | None = None) -> None:
        self.model = model
        self.settings = settings or JudgeSettings()
        self._gives_logprobs = True

    async def compare(self, situation: Situation, shown: Sequence[Candidate]) -> Verdict:
        labels = ascii_uppercase[: len(shown)]

        async def asking(form: Request, one_token: bool) -> Completion:
            job = _JOB.render(
                situation=situation,
                candidates=zip(labels, shown, strict=True),
                one_token=one_token,
                show_reasoning=self.settings.show_reasoning,
            )

            def request(budget: int) -> Request:
                return replace(form, messages=full_prompt(situation, budget, job), seed=situation.seed)

            return await ask(self.model, situation, request)

        return await self.choose(labels, asking)

    async def choose(self, labels: str, asking: Callable[[Request, bool], Awaitable[Completion]]) -> Verdict:
        """`asking` gets a request that lacks only its messages, and whether the reply is one token."""
        # A model too small for full prompts has no reasoning worth reading.
        if self._gives_logprobs and (self.settings.verdict == "logprobs" or self.model.settings.brief):
            # The spare tokens let a reply such as "**B**" be read as text.
            completion = await asking(Request((), 16, top_logprobs=20, pattern=f"[{labels}]"), True)
            reply, logprobs = completion.texts[0], completion.first_token_logprobs
            self._gives_logprobs &= bool(logprobs)
            if shares := logprobs and (_from_logprobs(logprobs, labels) or _from_text(reply, labels)):
                return Verdict(shares, reply)
        reply = (await asking(Request((), 1024), False)).texts[0]
        return Verdict(_from_text(reply, labels), reply)


def _from_logprobs(logprobs: Mapping[str, float], labels: str) -> list[float] | None:
    """Only if the reply opens with a label: after "Candidate", say, the labels' odds are noise."""
    if max(logprobs, key=logprobs.__getitem__).strip() not in set(labels):
        return None
    mass = [
        sum(math.exp(value) for token, value in logprobs.items() if token.strip() == label)
        for label in labels
    ]
    return [each / sum(mass) for each in mass]


def _from_text(reply: str, labels: str) -> list[float] | None:
    if verdict := tagged(reply, "verdict") or tagged(reply, "answer"):
        found = _LEADING_LABEL.match(verdict)
        winner = found[1].upper() if found else ""
    else:
        stated = _STATED_LABEL.findall(without_thinking(reply))
        winner = "".join(stated[-1]) if stated else ""
    return [float(label == winner) for label in labels] if winner in set(labels) else None

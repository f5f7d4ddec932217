"""A language model as the comparative process reward model."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Literal

from agent.models.client import Model
from agent.models.messages import Request
from agent.prompts import template
from agent.prompts.context import ask, full_prompt
from agent.prompts.replies import tagged, without_thinking
from agent.protocols import Candidate
from agent.settings import Settings
from agent.situation import Situation
from rankers.judge import Verdict

_JOB = template("""
Judge which candidate is the best next action: the one that makes the most real progress towards the goal. \
Their order means nothing. Count against repeating what had no effect, and against changes that the goal \
did not ask for. Ending the task is best only if the steps and the page show that the goal is fully met and \
the answer is right. A predicted result is a guess, so weigh it against the page.
{% if one_token %}
Reply with the best candidate's letter and nothing else.
{% else %}
Compare them in a few sentences, then give the best candidate's letter in <verdict></verdict>.
{% endif %}
{% for label, candidate in candidates %}

Candidate {{ label }}: {{ situation.describe(candidate.action) }}
{% if show_reasoning and candidate.reasoning %}
  Its reasoning: {{ candidate.reasoning | indent(4) }}
{% endif %}
{% if candidate.prediction %}
  Predicted result: {{ candidate.prediction | indent(4) }}
{% endif %}
{% endfor %}
""")
_LONE_LABEL = re.compile(
    r"\W*(?:(?:verdict|answer|candidate|option)\W*){0,2}([A-Z])(?:\W*|[:.)]\s.*)", re.IGNORECASE
)


class JudgeSettings(Settings):
    verdict: Literal["text", "logprobs"] | None = None
    """Reason and name the winner, or read one token's probabilities, as brief prompts do by default."""
    show_reasoning: bool = False
    """Off, because the style of a candidate's reasoning sways judges."""


@dataclass(frozen=True)
class LLMJudge:
    model: Model
    settings: JudgeSettings = field(default_factory=JudgeSettings)

    async def compare(self, situation: Situation, shown: Sequence[Candidate]) -> Verdict:
        labels = ascii_uppercase[: len(shown)]
        one_token = (
            self.settings.verdict == "logprobs" if self.settings.verdict else self.model.settings.brief
        )
        job = _JOB.render(
            situation=situation,
            candidates=zip(labels, shown, strict=True),
            one_token=one_token,
            show_reasoning=self.settings.show_reasoning,
        )

        def request(budget: int) -> Request:
            messages = full_prompt(situation, budget, job)
            if one_token:
                # The spare tokens are for servers without log-probabilities, whose text is read instead.
                return Request(
                    messages, max_tokens=5, seed=situation.seed, top_logprobs=20, pattern=f"[{labels}]"
                )
            return Request(messages, max_tokens=1024, seed=situation.seed)

        completion = await ask(self.model, situation, request)
        reply = completion.texts[0]
        shares = _from_logprobs(completion.first_token_logprobs or {}, labels) or _from_text(reply, labels)
        return Verdict(shares, reply)


def _from_logprobs(logprobs: Mapping[str, float], labels: str) -> list[float] | None:
    """Only if the reply opens with a label: after "Candidate", say, the labels' odds are noise."""
    if not logprobs or max(logprobs, key=logprobs.__getitem__).strip() not in set(labels):
        return None
    mass = [
        sum(math.exp(value) for token, value in logprobs.items() if token.strip() == label)
        for label in labels
    ]
    return [each / sum(mass) for each in mass]


def _from_text(reply: str, labels: str) -> list[float] | None:
    last_line = without_thinking(reply).strip().rpartition("\n")[2]
    found = _LONE_LABEL.fullmatch(tagged(reply, "verdict") or tagged(reply, "answer") or last_line)
    if not found or found[1].upper() not in labels:
        return None
    return [float(label == found[1].upper()) for label in labels]

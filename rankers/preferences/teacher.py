"""A teacher model checks each pair, and gives the reasons that a generative ranker learns from."""

import random
import re

from agent.models.client import Model
from agent.models.messages import Request
from agent.situation import Situation
from rankers.preferences.examples import Negative, Option, Rationale
from rankers.published import Layout, answer, answer_pattern, prompt, winner
from rankers.published.layout import Question

TRIES = 5
_VERDICT = re.compile(r"<Answer>(?:(?!</Answer>).)*(?:</Answer>)?", re.IGNORECASE | re.DOTALL)
_PLACE = re.compile(
    r"(?:(?<=[Rr]esponse)|(?<=[Rr]esponse ))[12]\b"
    r"|\b(?:[Ff]irst|[Ss]econd)(?= (?:response|one|action|option)\b)"
)
_OTHER_PLACE = {
    "1": "2",
    "2": "1",
    "first": "second",
    "second": "first",
    "First": "Second",
    "Second": "First",
}


async def verified(
    teacher: Model, layout: Layout, situation: Situation, positive: Option, negative: Negative, seed: str
) -> Rationale | None:
    """The first reply that agrees with the label. None if all five tries disagree or are unreadable."""
    dice = random.Random(seed)
    # A tiny model does not keep to a format unless it is made to.
    pattern = rf"[^<]{{0,240}}(?:{answer_pattern(layout.question)})" if teacher.settings.brief else None
    for _ in range(TRIES):
        positive_first = dice.random() < 0.5
        pair = [positive.candidate(), negative.candidate()][:: 1 if positive_first else -1]
        messages = prompt(situation, pair[0], pair[1], layout)
        completion = await teacher.complete(
            Request(messages, 2048, 1.0, seed=dice.getrandbits(30), pattern=pattern)
        )
        if winner(completion.texts[0]) == (0 if positive_first else 1):
            return Rationale(model=completion.model, text=completion.texts[0], positive_first=positive_first)
    return None


def retold(rationale: Rationale, positive_first: bool, question: Question) -> str:
    """For the pair in this order. The verdict is written anew, since teachers word theirs in many ways."""
    reasons = _VERDICT.sub("", rationale.text).rstrip()
    if rationale.positive_first != positive_first:
        reasons = _PLACE.sub(lambda found: _OTHER_PLACE[found[0]], reasons)
    return f"{reasons}\n{answer(0 if positive_first else 1, question)}".lstrip()

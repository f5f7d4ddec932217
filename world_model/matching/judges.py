"""Models as judges of a match."""

import re
from dataclasses import dataclass

from agent.identity import relative
from agent.models.client import Model
from agent.models.local import CrossEncoder
from agent.models.messages import Message, Request
from agent.page import Page, count_tokens
from agent.page.lines import lines_of
from agent.page.tokens import clip
from agent.page.wording import without_ids, words
from agent.prompts import template
from agent.prompts.replies import tagged

_QUESTION = template("""
Someone predicted what a web page would be like after an action. Two real pages follow, and the prediction \
is about one of them.

# Page A
{{ first }}

# Page B
{{ second }}

# Prediction
{{ prediction }}

Which page fits the prediction better? End with <answer>A</answer> or <answer>B</answer>.
""")
_ENCODER_TOKENS = 200


@dataclass(frozen=True)
class LLMMatcher:
    """The paper's judge."""

    model: Model

    async def first_fits(self, prediction: str, first: Page, second: Page) -> float:
        budget = self.model.settings.page_budget // 2
        question = _QUESTION.render(
            first=_shown(first, second, budget),
            second=_shown(second, first, budget),
            prediction=clip(prediction, budget),
        )
        pattern = "<answer>[AB]</answer>" if self.model.settings.brief else None
        completion = await self.model.complete(Request([Message("user", question)], 1024, pattern=pattern))
        answer = re.match(
            r"\W*(?:page\W*)?([ab])\b", tagged(completion.texts[0], "answer") or "", re.IGNORECASE
        )
        return float(answer[1] in "Aa") if answer else 0.5


@dataclass(frozen=True)
class CrossEncoderMatcher:
    """A relevance model, with the prediction as its query. Quick enough to check another judge on a CPU."""

    encoder: CrossEncoder

    async def first_fits(self, prediction: str, first: Page, second: Page) -> float:
        passages = (_shown(first, second, _ENCODER_TOKENS), _shown(second, first, _ENCODER_TOKENS))
        (one, other), _ = await self.encoder.score([(prediction, passage) for passage in passages])
        return 0.5 if one == other else float(one > other)


def _shown(page: Page, rival: Page, budget: int) -> str:
    """Over budget, the lines that the rival lacks come first. Ids would tell which page was seen first."""
    lines = [without_ids(str(line)) for line in lines_of(page)]
    if count_tokens("\n".join(lines)) > budget:
        shared = {without_ids(str(line)) for line in lines_of(rival)}
        lines.sort(key=shared.__contains__)
    return clip(
        "\n".join([f"URL: {words(relative(page.url, page))}", f"Title: {words(page.title)}", *lines]), budget
    )

"""A judge that speaks the published format: a WebArbiter or SurfPRM checkpoint, or any other model."""

from collections.abc import Sequence

from agent.errors import ContextOverflowError
from agent.models.client import Model
from agent.models.messages import Request
from agent.page import count_tokens
from agent.protocols import Candidate
from agent.situation import Situation
from rankers.judge import Verdict
from rankers.published.layout import Layout, answer_pattern, prompt, winner

_RATIONALE_TOKENS, _ANSWER_TOKENS = 2048, 32


class PairJudge:
    pairs_only = True

    def __init__(self, model: Model, layout: Layout | None = None) -> None:
        self.model = model
        self.layout = layout or Layout()

    async def compare(self, situation: Situation, shown: Sequence[Candidate]) -> Verdict:
        reply = await self._reply(situation, *shown)
        won = winner(reply)
        return Verdict(None if won is None else [float(won == index) for index in (0, 1)], reply)

    async def _reply(self, situation: Situation, first: Candidate, second: Candidate) -> str:
        layout = self.layout
        while True:
            messages = prompt(situation, first, second, layout)
            request = Request(
                messages,
                max_tokens=_RATIONALE_TOKENS if layout.rationale else _ANSWER_TOKENS,
                seed=situation.seed,
                pattern=None if layout.rationale else answer_pattern(layout.question),
            )
            try:
                return (await self.model.complete(request)).texts[0]
            except ContextOverflowError:
                # Our count of tokens is an estimate, and a server may have been given a short context.
                length = count_tokens(messages[0].content)
                if length > layout.budget:
                    raise
                layout = layout.model_copy(update={"prompt_tokens": length * 2 // 3})

"""The test itself, whoever judges it."""

import random
from typing import Protocol

from agent.identity import state_id
from agent.page import Page


class Matcher(Protocol):
    async def first_fits(self, prediction: str, first: Page, second: Page) -> float:
        """1 if the prediction describes `first`, 0 if `second`, and 0.5 if there is no telling."""


async def match(matcher: Matcher, prediction: str | None, real: Page, other: Page) -> float:
    """1 if the judge picks the real next page. No prediction is worth a coin flip."""
    if prediction is None:
        return 0.5
    # Two pages are always shown in the same random order, so a judge's bias gains as often as it loses.
    states = sorted([state_id(real), state_id(other)])
    if random.Random(" ".join(states)).choice(states) == state_id(real):
        return await matcher.first_fits(prediction, real, other)
    return 1 - await matcher.first_fits(prediction, other, real)

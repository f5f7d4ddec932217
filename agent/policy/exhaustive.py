"""In place of a policy, every action that the page offers: to see what a ranker does by itself."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from agent.actions import Action, Answer, Fill, Hover, Infeasible, Reply
from agent.page.relevance import STOP_WORDS, quoted_in, words_of
from agent.policy.answers import LONGEST_ANSWER
from agent.policy.copying import texts_shown
from agent.policy.grammar import VERDICTS, menu
from agent.policy.policy import Proposal
from agent.policy.voting import tally
from agent.situation import Situation


@dataclass(frozen=True)
class EveryAction:
    """It types the goal's quotations and words, and answers with the page's texts. It never hovers."""

    page_budget: int

    async def propose(self, situation: Situation) -> Proposal:
        replies = [Reply(action, "") for action in dict.fromkeys(self._actions(situation))]
        distinct = tally(replies, situation, len(replies))
        return Proposal([replace(each, votes=1) for each in distinct], (), 0)

    def _actions(self, situation: Situation) -> Iterator[Action]:
        words = [word for word in words_of(situation.goal) if word.casefold() not in STOP_WORDS]
        for _, action in menu(situation, self.page_budget):
            if isinstance(action, Fill):
                yield from (replace(action, value=text) for text in (*quoted_in(situation.goal), *words))
            elif isinstance(action, Answer):
                texts = (*VERDICTS, *texts_shown(situation, self.page_budget))
                yield from (Answer(text) for text in texts if len(text) <= LONGEST_ANSWER)
            elif isinstance(action, Infeasible):
                yield Infeasible("There is no such thing.")
            elif not isinstance(action, Hover):
                yield action

"""What a ranker was given at each step, rebuilt from the records."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from agent.actions import Action, parse_action
from agent.errors import ActionError
from agent.page import Node, Page, PageDiff
from agent.page.tokens import clip
from agent.protocols import Candidate
from agent.records.stored import StepRecord
from agent.situation import Situation, Turn

_ELEMENT = re.compile(r"""\[(\w+)\] (\w+) ('(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")""")
_TITLE = re.compile(r"^Title: (.*)", re.MULTILINE)


@dataclass(frozen=True)
class StoredSituation(Situation):
    """Words the page and the actions exactly as they were stored. Its `page` only lists the elements."""

    text: str = ""
    descriptions: Mapping[str, str] = field(default_factory=dict)

    def page_text(self, budget: int) -> str:
        return clip(self.text, budget)

    def describe(self, action: Action) -> str:
        return self.descriptions.get(str(action)) or super().describe(action)


@dataclass(frozen=True)
class Replay:
    step: StepRecord
    situation: Situation
    candidates: Sequence[Candidate]


def replays(steps: Sequence[StepRecord]) -> Iterator[Replay]:
    """One episode's steps, up to any whose actions redaction has made unreadable."""
    history: list[Turn] = []
    for step in steps:
        try:
            candidates = [
                Candidate(parse_action(each.action), each.votes, each.reasoning, each.prediction)
                for each in step.candidates
            ]
        except ActionError:
            return
        descriptions = {each.action: each.description for each in step.candidates}
        situation = StoredSituation(
            step.goal, _page(step), tuple(history), step.seed, step.page, descriptions
        )
        yield Replay(step, situation, candidates)
        if step.pick is not None:
            chosen = candidates[step.pick]
            description = step.candidates[step.pick].description
            history.append(
                Turn(chosen.action, description, step.result, chosen.reasoning, step.diff or PageDiff())
            )


def _page(step: StepRecord) -> Page:
    elements = [Node(role, _name(quoted), bid) for bid, role, quoted in _ELEMENT.findall(step.page)]
    title = _TITLE.search(step.page)
    return Page(step.url, title[1] if title else "", Node("document", children=elements))


def _name(quoted: str) -> str:
    with suppress(SyntaxError):  # A line that was cut to fit may end inside an escape.
        return str(ast.literal_eval(re.sub(r"\\(\\)|\\([\[\]])", lambda found: found[2] or found[0], quoted)))
    return quoted[1:-1]

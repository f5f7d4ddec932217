"""Every reply that is valid on a page, as one regular expression for backends that can enforce it."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from agent.actions import (
    DONE,
    Action,
    Answer,
    Click,
    Fill,
    GoBack,
    Hover,
    Infeasible,
    Press,
    SelectOption,
    TabFocus,
)
from agent.page import Node
from agent.page.budget import NEXT_PART
from agent.page.relevance import quoted_in
from agent.page.wording import shown_ids
from agent.policy.copying import stretches, texts_shown
from agent.situation import Situation, Turn

SLOT = "\ue000"
"""Stands for any text."""
_FREE_TEXT = r"[^'\\\n]{1,120}"
_NUMBER = "-?[0-9]{1,4}"
VERDICTS = (DONE.text, "Yes", "No")
_REASONING = r"[^<]{0,800}"


def reply_pattern(situation: Situation, budget: int, brief: bool, copying: bool = False) -> str:
    """A brief reply names the element before its id: a tiny model can choose words but not numbers."""
    texts = dict.fromkeys([Fill, Answer, Infeasible], _FREE_TEXT)
    if copying:
        shown = list(texts_shown(situation, budget))
        # Text that is copied from a field may end in a space.
        texts[Fill] = _copy_of([*quoted_in(situation.goal), situation.goal, *shown]) + " ?"
        texts[Answer] = _copy_of([*VERDICTS, *shown])
    # Grouped by how they end, so that a long ending is written once.
    openings = defaultdict(list)
    for words, action in menu(situation, budget):
        call, slot, rest = (
            str(action).partition(repr(SLOT)) if type(action) in texts else (str(action), "", "")
        )
        ending = slot and f"'{texts[type(action)]}'{_escaped(rest)}"
        openings[ending].append(_escaped(f"{words} <action>{call}" if brief else f"<action>{call}"))
    replies = (f"(?:{'|'.join(own)}){ending}" for ending, own in openings.items())
    return f"{'' if brief else _REASONING}(?:{'|'.join(replies)})</action>"


def _copy_of(texts: Sequence[str]) -> str:
    """Or a number, which may have been worked out."""
    copies = [_NUMBER]
    for stretch in stretches(texts):
        pieces = [_escaped(re.sub(r"['\\]", r"\\\g<0>", piece)) for piece in stretch]
        copies.append("(?:".join(pieces) + ")?" * (len(pieces) - 1))
    return f"(?:{'|'.join(copies)})"


def brief_reply(situation: Situation, budget: int, action: Action) -> str:
    """The reply that takes `action`, worded as the pattern would have it."""
    return f"{words_for(situation, budget, action) or ''} <action>{action}</action>".lstrip()


def words_for(situation: Situation, budget: int, action: Action) -> str | None:
    """None if the pattern has no such action."""
    slots = {key: SLOT for key in ("value", "text") if hasattr(action, key)}
    node = situation.page.elements.get(action.element or "")
    offered = uses(node.id, node) if node and node.id else menu(situation, budget)
    return next((words for words, each in offered if each == replace(action, **slots)), None)


def menu(situation: Situation, budget: int) -> Iterator[tuple[str, Action]]:
    """Every action that the policy may take, each after its words."""
    page = situation.page
    text = situation.page_text(budget)
    shown = shown_ids(text)
    spent = _spent(situation.history)
    for bid, node in page.elements.items():
        if bid in shown and "disabled" not in node.states:
            yield from (use for use in uses(bid, node) if _gesture(use[1]) not in spent)
    if str(NEXT_PART) in text:
        yield "Read on.", NEXT_PART
    if any(turn.change.url for turn in situation.history):
        yield "Go back.", GoBack()
    for index in range(len(page.tabs)):
        if index != page.active_tab:
            yield f"Switch to tab {index}.", TabFocus(index)
    yield "Answer.", Answer(SLOT)
    yield "Give up.", Infeasible(SLOT)


def uses(bid: str, node: Node) -> Iterator[tuple[str, Action]]:
    """What can be done with an element, each in words and as an action."""
    target = f"{node.role} {_plain(node.name)}"
    for option in node.options:
        yield f"Select {_plain(option)} in {target}.", SelectOption(bid, (option,))
    if not node.options:
        yield f"Click {target}.", Click(bid)
        yield f"Hover over {target}.", Hover(bid)
    if "editable" in node.states:
        yield f"Type into {target}.", Fill(bid, SLOT)
        if node.value:
            yield f"Press Enter in {target}.", Press(bid, "Enter")


def _spent(history: Sequence[Turn]) -> set[Hashable]:
    """What was done since the page last responded. A tiny model would otherwise do it again and again."""
    quiet = takewhile(
        lambda turn: not turn.change or isinstance(turn.action, Fill | SelectOption), reversed(history)
    )
    return {_gesture(turn.action) for turn in quiet}


def _gesture(action: Action) -> Hashable:
    return action.name, action.element


def _plain(name: str) -> str:
    """Quoted, short, and without the brackets that could make it read as a call."""
    return "'" + " ".join(re.sub(r"[()\[\]<>`]", " ", name).split())[:40] + "'"


def _escaped(text: str) -> str:
    # Not re.escape, which also escapes spaces, in a way that other engines refuse.
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)

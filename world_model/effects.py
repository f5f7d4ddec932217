"""An action's effect in a few words: what world models learn to say, and what a memory keeps."""

import re
from collections.abc import Iterable, Sequence

from agent.actions import Action, Stop
from agent.identity import relative, steady
from agent.page import Page, count_tokens, diff
from agent.page.budget import NEXT_PART
from agent.page.lines import lines_of
from agent.page.relevance import most_relevant
from agent.page.tokens import clip
from agent.page.wording import phrases, without_ids
from agent.records import Record

EFFECT_TOKENS = 36

_TITLE_BREAK = re.compile(r" [-·|/–—] |: ")
_PHRASE_TOKENS = 12
_ADDRESS_TOKENS = 40
_MOST_PHRASES = 16
_MOST_BROUGHT = 96
_MOST_SOUGHT = 2


class Effect(Record):
    sends: tuple[str, ...] = ()
    """Writes that were stopped, so that nothing else is known."""
    opens: tuple[str, ...] = ()
    """The new address, if there is one."""
    title: tuple[str, ...] = ()
    alerts: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    shows: tuple[str, ...] = ()
    hides: tuple[str, ...] = ()
    stays: tuple[str, ...] = ()
    """The page's own address, if nothing changed."""
    brings: tuple[str, ...] = ()
    """Far more of what is new than `shows` has room for. Only what bears on a goal is told."""

    def text(self, goal: str = "") -> str:
        """The most telling part first. The first phrase is never left out."""
        sought = [self.brings[index] for index in most_relevant(self.brings, goal)[:_MOST_SOUGHT]]
        parts = vars(self) | {"shows": dict.fromkeys([*sought, *self.shows])}
        budget = EFFECT_TOKENS + _PHRASE_TOKENS * bool(sought)
        written = ""
        for field, label in _LABELS.items():
            lead = f"{'. ' * bool(written)}{label} "
            for phrase in parts[field]:
                if not written or count_tokens(f"{written}{lead}{phrase}.") <= budget:
                    written, lead = f"{written}{lead}{phrase}", "; "
        return written if written.endswith((".", "…")) else f"{written}."


_LABELS = {
    "sends": "Sends",
    "opens": "Opens",
    "title": "Title:",
    "alerts": "Alert:",
    "changed": "Now",
    "shows": "Shows",
    "hides": "Hides",
    "stays": "Nothing changes on",
}


def foregone(action: Action) -> str | None:
    """What needs no predicting."""
    if action == NEXT_PART:
        return "More of this page is read."
    return "The task ends here, with the page as it is now." if isinstance(action, Stop) else None


def effect_of(before: Page, after: Page, blocked: Sequence[str] = ()) -> Effect:
    """`blocked` has the writes that the guard stopped, each as a method and an address."""
    if blocked:
        requests = (write.partition(" ") for write in blocked)
        return Effect(sends=tuple(f"{method} {relative(url, before)}" for method, _, url in requests))
    change = diff(before, after)
    address = relative(after.url, before)
    old_title = _TITLE_BREAK.split(before.title)
    title = _brief(part for part in _TITLE_BREAK.split(after.title) if part not in old_title)[:1]
    new, old = (
        _brief(phrase for line in listing.lines for phrase in phrases(line))
        for listing in (change.appeared, change.went)
    )
    asides = {
        "the order is different": change.reordered,
        "another tab is in front": change.active_tab is not None,
        "another part of the page is in view": change.view_moved and not (new or old or change.changed.count),
    }
    went_elsewhere = address != relative(before.url, before)
    effect = Effect(
        opens=(clip(address, _ADDRESS_TOKENS),) if went_elsewhere else (),
        title=tuple(part for part in title if part.casefold() not in address.casefold()),
        alerts=_brief(phrase for line in change.alerts.lines for phrase in phrases(line)),
        changed=(
            *(re.sub(r"^\[\w+\] ", "", line) for line in change.changed.lines if not went_elsewhere),
            *(words for words, happened in asides.items() if happened),
        ),
        shows=tuple(phrase for phrase in new if phrase not in old and phrase not in title),
        hides=tuple(phrase for phrase in old if phrase not in new),
    )
    if effect == Effect():
        return Effect(stays=(clip(address, _ADDRESS_TOKENS),))
    return effect.model_copy(update={"brings": _brought(before, after)})


def _brought(before: Page, after: Page) -> tuple[str, ...]:
    old = {without_ids(line.text) for line in lines_of(before)}
    told = {node.name for node in before.root.walk()} | {node.value for node in after.root.walk()}
    new = (text for line in lines_of(after) if (text := without_ids(line.text)) not in old)
    return _brief((phrase for text in new for phrase in phrases(text) if phrase not in told), _MOST_BROUGHT)


def _brief(texts: Iterable[str], most: int = _MOST_PHRASES) -> tuple[str, ...]:
    kept: dict[str, None] = {}
    for text in texts:
        if len(kept) == most:
            break
        if any(map(str.isalnum, tidy := " ".join(steady(text).split()))):
            kept[clip(tidy, _PHRASE_TOKENS)] = None
    return tuple(kept)

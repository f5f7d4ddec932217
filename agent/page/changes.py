"""What an action changed."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence

from rapidfuzz.distance import Prefix

from agent.page.lines import Line, lines_of
from agent.page.tokens import clip, count_tokens
from agent.page.tree import Node, Page
from agent.page.wording import describe, quote, state, without_ids, words
from agent.records import Record

MAX_LISTED = 12
MAX_LINE_TOKENS = 60


class Listing(Record):
    """The most telling few of some number of lines."""

    count: int = 0
    lines: tuple[str, ...] = ()


class PageDiff(Record):
    """Falsy when nothing changed. Its size is bounded, whatever the pages'."""

    url: str | None = None
    """The new address, if it changed."""
    title: str | None = None
    """The new title, if it or the address changed."""
    tabs: int | None = None
    """How many tabs are open, if that changed."""
    active_tab: int | None = None
    alerts: Listing = Listing()
    """What appeared in dialogs and alerts."""
    changed: Listing = Listing()
    """Elements with a new value or state."""
    appeared: Listing = Listing()
    went: Listing = Listing()
    """Not listed after a move to another page."""
    reordered: bool = False
    view_moved: bool = False
    focus: str | None = None
    """The element that gained the focus."""

    def __bool__(self) -> bool:
        return self != _NOTHING

    def summary(self, budget: int) -> str:
        """A few lines in at most `budget` tokens, the most informative first."""
        listings = {"Alert": self.alerts, "Changed": self.changed, "New": self.appeared, "Gone": self.went}
        entries: list[str | tuple[str, Listing]] = [*self._moves()]
        entries += [(label, listing) for label, listing in listings.items() if listing.count]
        entries += self._asides(alone=not entries)
        written: list[str] = []
        room = budget
        for position, entry in enumerate(entries):
            # Each entry leaves a third of the room to those after it.
            share = room if position == len(entries) - 1 or room < 24 else room * 2 // 3
            text = clip(entry, share - 1) if isinstance(entry, str) else _list(*entry, share - 1)
            if written and share < 8:
                break
            written.append(text)
            room -= count_tokens(text + "\n")
        return clip("\n".join(written) or "Nothing changed.", budget)

    def _moves(self) -> Iterator[str]:
        if self.url is not None:
            yield f"Now at {self.url}" + (f" {quote(self.title)}" if self.title else "")
        if self.tabs is not None:
            yield f"Open tabs: {self.tabs}."
        if self.active_tab is not None:
            yield f"Tab {self.active_tab} is active."

    def _asides(self, alone: bool) -> Iterator[str]:
        if self.reordered:
            yield "The order changed."
        if self.url is None and self.title is not None:
            yield f"The title is now {quote(self.title)}."
        if self.view_moved:
            yield "Another part of the page is in view."
        elif self.focus and alone and not self.reordered and self.title is None:
            yield f"Only the focus moved, to {self.focus}."


_NOTHING = PageDiff()


def _list(label: str, listing: Listing, budget: int) -> str:
    for shown in range(len(listing.lines), 0, -1):
        more = f" (+{listing.count - shown} more)" if listing.count > shown else ""
        text = f"{label}: {'; '.join(listing.lines[:shown])}"
        if count_tokens(text + more) <= budget:
            return text + more
    return clip(text, budget - count_tokens(more)) + more if budget >= 16 else clip(text, budget)


def diff(before: Page, after: Page) -> PageDiff:
    old, new = lines_of(before), lines_of(after)
    gone, come = _unmatched(old, new), _unmatched(new, old)
    moved = before.url != after.url
    same_page = before.url.partition("#")[0] == after.url.partition("#")[0]

    # An element is followed by its id, or, if the page drew it afresh, by its place among its like.
    pairs, gone, come = _pair(gone, come, lambda line: (_content(line), *(node.id for node in line.nodes)))
    redrawn, gone, come = _pair(gone, come, _content)
    twins = [twin for was, now in pairs + redrawn for twin in zip(was.nodes, now.nodes, strict=True)]
    changes = [change for was, now in twins if (change := _change(was, now))]
    focus = next((now for was, now in twins if "focused" in now.states and "focused" not in was.states), None)

    same_lines = not gone and not come
    reordered = same_lines and not changes and _order_differs(old, new)
    scrolled = same_lines and any(was.in_view != now.in_view for was, now in zip(old, new, strict=True))
    return PageDiff(
        url=_short(words(after.url)) if moved else None,
        title=_short(after.title) if moved or before.title != after.title else None,
        tabs=len(after.tabs) if len(before.tabs) != len(after.tabs) else None,
        active_tab=after.active_tab if before.active_tab != after.active_tab else None,
        alerts=_listing([line for line in come if line.urgent], gone),
        changed=Listing(count=len(changes), lines=tuple(map(_short, changes[:MAX_LISTED]))),
        appeared=_listing([line for line in come if not line.urgent], gone),
        went=_listing(gone if same_page else [], come),
        reordered=reordered,
        view_moved=scrolled or after.part > before.part,
        focus=None if focus is None else _short(describe(focus)),
    )


def _unmatched(lines: Sequence[Line], others: Sequence[Line]) -> list[Line]:
    spare = Counter(line.text for line in others)
    unmatched = []
    for line in lines:
        if spare.get(line.text):
            spare[line.text] -= 1
        else:
            unmatched.append(line)
    return unmatched


def _pair(
    gone: Sequence[Line], come: Sequence[Line], key: Callable[[Line], Hashable]
) -> tuple[list[tuple[Line, Line]], list[Line], list[Line]]:
    """Lines with equal keys in pairs, and what is left of each side."""
    if not gone or not come:
        return [], list(gone), list(come)
    waiting: defaultdict[Hashable, deque[Line]] = defaultdict(deque)
    for line in gone:
        waiting[key(line)].append(line)
    pairs, single = [], []
    for line in come:
        if partners := waiting.get(key(line)):
            pairs.append((partners.popleft(), line))
        else:
            single.append(line)
    paired = {id(was) for was, _ in pairs}
    return pairs, [line for line in gone if id(line) not in paired], single


def _content(line: Line) -> Hashable:
    """A line without its ids, values and states."""
    return tuple([(node.role, node.name) for node in line.nodes])


def _order_differs(old: Sequence[Line], new: Sequence[Line]) -> bool:
    return any(
        was.text != now.text and _content(was) != _content(now) for was, now in zip(old, new, strict=True)
    )


def _change(was: Node, now: Node) -> str | None:
    if (was.value == now.value and was.states == now.states) or now.is_native_option:
        return None  # A select's value says which option was chosen.
    news = [f"value={quote(now.value or '')}"] if (was.value or "") != (now.value or "") else []
    gained = [state(each) for each in now.states if each not in was.states and each != "focused"]
    lost = [f"no longer {state(each)}" for each in was.states if each not in now.states and each != "focused"]
    news += gained + [each for each in lost if not (gained and each.endswith(_OPPOSITES))]
    if not news:
        return None
    subject = (
        clip(describe(now), MAX_LINE_TOKENS // 3) if now.name or now.id is None else f"[{now.id}] {now.role}"
    )
    return f"{subject} {', '.join(news)}"


_OPPOSITES = ("checked", "collapsed", "expanded")
"""Losing one of these goes without saying when its opposite is gained."""


def _listing(lines: Sequence[Line], rivals: Sequence[Line]) -> Listing:
    """What is in view first, and headings before the rest. `rivals` may hold other versions of the lines."""
    lines = [line for line in lines if line.text != "-"]
    telling = sorted(lines, key=lambda line: (not line.urgent, not line.in_view, line.role != "heading"))
    rival_texts = [without_ids(line.text) for line in rivals[:100]]
    texts = (_around_edit(without_ids(line.text), rival_texts) for line in telling[:MAX_LISTED])
    brief = (_short(text.removeprefix("alert: ").removesuffix(":")) for text in texts)
    return Listing(count=len(lines), lines=tuple(brief))


def _around_edit(text: str, rivals: Sequence[str]) -> str:
    """A long line's start, and then the place where it departs from its other version."""
    if count_tokens(text) <= MAX_LINE_TOKENS:
        return text
    shared = max((Prefix.similarity(text, rival) for rival in rivals), default=0)
    return text if shared < 60 else f"{text[:30]}…{text[shared - 20 :]}"


def _short(text: str) -> str:
    # JSON cannot hold half a surrogate pair, which a script can put in a title.
    return clip(text, MAX_LINE_TOKENS).encode(errors="replace").decode()

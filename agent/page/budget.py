"""Fitting a page's lines into a token budget, and saying what was left out."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

from agent.actions.types import SCREEN_HEIGHT, Scroll
from agent.page.lines import Line
from agent.page.priority import by_priority
from agent.page.tokens import clip, count_tokens, length_within
from agent.page.wording import quote

NEXT_PART = Scroll(0, 0)

_MOST_CONTEXT = 8
_MOST_SKIPPED = 8
"""A part is full once this many pieces in its turn have not fitted."""
_BREAKS = (re.compile(r".*(?:[;.] |', | \| )"), re.compile(r".*[^\]] (?!['\"])"))
"""Where a long line is best cut: between cells, options or sentences, or else between words."""


def excerpt(lines: Sequence[Line], budget: int, goal: str, part: int) -> str:
    """Part 0 has the lines that matter most. Later parts have the rest, and then start over."""
    pieces = _Pieces.cut(lines, min(max(budget // 4, 8), 200))
    total = len(lines)
    heading_room = budget // 25
    room = budget - heading_room - count_tokens(_advice(total, total, total, above=True, below=True))
    parts = pieces.parts(by_priority(pieces.lines, pieces.starts, pieces.costs, goal), room)
    shown = list(islice(parts, part + 1))
    if not shown:
        return ""
    number = part % len(shown)
    return pieces.write(shown[number]) + pieces.footer(shown[number], number + 1, heading_room)


@dataclass(frozen=True)
class _Pieces:
    """The page's lines, with the long ones cut so that a huge select or paragraph can be shown in part."""

    lines: Sequence[Line]
    starts: Sequence[int]
    """For each piece, the first piece of the line that it came from."""
    costs: Sequence[int]

    @classmethod
    def cut(cls, whole: Sequence[Line], size: int) -> _Pieces:
        lines: list[Line] = []
        starts: list[int] = []
        costs: list[int] = []
        moved: list[int] = []
        for line in whole:
            moved.append(len(lines))
            if line.parent is not None and moved[line.parent] != line.parent:
                line = replace(line, parent=moved[line.parent])
            cost = count_tokens(f"{line}\n")
            if cost <= size:
                lines.append(line)
                costs.append(cost)
            else:
                for text in _wrap(line.text, size):
                    lines.append(replace(line, text=text))
                    costs.append(count_tokens(f"… {lines[-1]} …\n"))
            starts += [moved[-1]] * (len(lines) - len(starts))
        return cls(lines, starts, costs)

    def parts(self, order: Sequence[int], room: int) -> Iterator[set[int]]:
        """Sets of pieces, each within `room`, that between them hold every piece."""
        gap = count_tokens(_gap(len(self.lines)))
        context = self._context()
        waiting = deque(order)
        seen: set[int] = set()
        while waiting:
            kept: set[int] = set()
            too_big: list[int] = []
            spent = gap
            while waiting and len(too_big) < _MOST_SKIPPED:
                wanted = [waiting.popleft()]
                if wanted[0] in seen:
                    continue
                while (above := context[wanted[-1]]) is not None and len(wanted) < _MOST_CONTEXT:
                    wanted.append(above)
                # A part's first piece is shown even if its context will not fit, so that reading gets on.
                while not kept and len(wanted) > 1 and spent + self._price(wanted, kept, gap) > room:
                    wanted.pop()
                price = self._price(wanted, kept, gap)
                if kept and spent + price > room:
                    too_big.append(wanted[0])
                else:
                    spent += price
                    kept.update(wanted)
                    seen.update(wanted)
            waiting.extendleft(reversed(too_big))
            if kept:
                yield kept

    def _price(self, wanted: Sequence[int], kept: set[int], gap: int) -> int:
        """The tokens that these pieces add, counting the gaps that they open or close."""
        price = 0
        added: set[int] = set()
        for index in wanted:
            if index not in kept:
                beside = (index - 1, index + 1)
                open_sides = sum(
                    0 <= i < len(self.lines) and i not in kept and i not in added for i in beside
                )
                price += self.costs[index] + gap * (open_sides - 1)
                added.add(index)
        return price

    def _context(self) -> list[int | None]:
        """For each piece, the one it is read under: its line's start, table header, heading or parent."""
        context: list[int | None] = []
        headings: dict[int | None, int] = {}
        headers: dict[int | None, int] = {}
        for index, line in enumerate(self.lines):
            if self.starts[index] != index:
                # A header row is wanted whole, so each of its pieces leads to the one before.
                is_header = headers.get(line.parent) == index - 1
                context.append(index - 1 if is_header else self.starts[index])
                if is_header:
                    headers[line.parent] = index
            elif line.role == "heading":
                context.append(line.parent)
                headings[line.parent] = index
            elif line.role == "row" and line.parent in headers:
                context.append(headers[line.parent])
            else:
                context.append(headings.get(line.parent, line.parent))
                if line.role == "row":
                    headers[line.parent] = index
        return context

    def write(self, kept: set[int]) -> str:
        written = []
        for is_kept, run in groupby(range(len(self.lines)), kept.__contains__):
            if is_kept:
                written += [self._join(list(same)) for _, same in groupby(run, self.starts.__getitem__)]
            elif count := sum(self._is_missing(index, kept) for index in run):
                written.append(_gap(count))
        return "".join(written)

    def _is_missing(self, index: int, kept: set[int]) -> bool:
        """True once for each line whose start is not shown."""
        return self.starts[index] == index and index not in kept

    def _join(self, run: Sequence[int]) -> str:
        first, last = run[0], run[-1]
        text = "".join(self.lines[index].text for index in run).strip()
        before = "" if self.starts[first] == first else "… "
        after = " …" if last + 1 < len(self.starts) and self.starts[last + 1] == self.starts[last] else ""
        return f"{' ' * self.lines[first].indent}{before}{text}{after}\n"

    def footer(self, kept: set[int], part: int, heading_room: int) -> str:
        left_out = [index for index in range(len(self.lines)) if index not in kept]
        if not left_out:
            return ""
        view = [index for index, line in enumerate(self.lines) if line.in_view] or [-1]
        out_of_view = [index for index in left_out if not self.lines[index].in_view]
        above = bool(out_of_view) and out_of_view[0] < view[len(view) // 2]
        below = bool(out_of_view) and out_of_view[-1] > view[len(view) // 2]
        incomplete = len({self.starts[index] for index in left_out})
        advice = _advice(incomplete, len(set(self.starts)), part, above, below)
        missing = (self.lines[index] for index in left_out if self._is_missing(index, kept))
        names = [line.nodes[0].name for line in missing if line.role == "heading" and line.nodes[0].name]
        if not names or heading_room < 20:
            return advice
        return advice + clip(f" Headings left out: {', '.join(map(quote, names[:100]))}", heading_room)


def _wrap(text: str, size: int) -> Iterator[str]:
    """Pieces of at most `size` tokens that add up to the text."""
    start = 0
    while start < len(text):
        end = start + max(length_within(text[start : start + 8 * size], size), 1)
        if end < len(text):
            breaks = (pattern.match(text, (start + end) // 2, end) for pattern in _BREAKS)
            end = next((found.end() for found in breaks if found), end)
        yield text[start:end]
        start = end


def _gap(count: int) -> str:
    return f"… {count} line{'s' * (count != 1)}\n"


def _advice(left_out: int, total: int, part: int, above: bool, below: bool) -> str:
    moves = [str(Scroll(0, way * SCREEN_HEIGHT)) for way, wanted in ((-1, above), (1, below)) if wanted]
    moving = f"; {' or '.join(moves)} moves the view" if moves else ""
    missing = f"{left_out} of {total} lines cut or left out"
    return f"… Part {part}: {missing}. {NEXT_PART} shows the next part{moving}."

"""The order in which a page's lines claim a token budget."""

from collections.abc import Iterable, Sequence

from agent.page.lines import FIELDS, Line
from agent.page.relevance import most_relevant

_CLOSING_LINES = 8


def by_priority(lines: Sequence[Line], costs: Sequence[int], goal: str) -> list[int]:
    """Every line's index. Each kind of line queues for its own share, so that none starves the rest."""
    everything = range(len(lines))
    in_view = [index for index in everything if lines[index].in_view]
    relevant = most_relevant([line.text for line in lines], goal)
    queues: list[tuple[float, Iterable[int]]] = [
        (20, [index for index in everything if lines[index].focused]),
        (8, [index for index in everything if lines[index].urgent]),
        (4, in_view),
        (3, (near for index in relevant for near in _with_neighbours(lines, index))),
        (0.5, [index for index in everything if _is_landmark(lines[index])]),
        # Totals, paging and submit buttons come last.
        (0.3, reversed(everything[-_CLOSING_LINES:])),
        (0.1, _outwards(everything, in_view[len(in_view) // 2] if in_view else 0)),
    ]
    turns = [float("inf")] * len(lines)
    for share, queue in queues:
        spent = 0
        for index in dict.fromkeys(queue):
            spent += costs[index]
            turns[index] = min(turns[index], spent / share)
    return sorted(everything, key=turns.__getitem__)


def _with_neighbours(lines: Sequence[Line], index: int) -> list[int]:
    """A row stands by itself. Elsewhere the value or button that a match names is usually beside it."""
    if lines[index].role == "row":
        return [index]
    return [near for near in (index, index + 1, index - 1, index + 2) if 0 <= near < len(lines)]


def _is_landmark(line: Line) -> bool:
    return line.role == "heading" or line.role in FIELDS


def _outwards(indexes: range, middle: int) -> list[int]:
    """Reading runs downwards, so what is below counts as nearer."""
    return sorted(indexes, key=lambda index: index - middle if index >= middle else 3 * (middle - index))

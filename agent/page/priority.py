"""The order in which a page's lines claim a token budget."""

from collections.abc import Iterable, Iterator, Sequence

from agent.page.lines import FIELDS, Line
from agent.page.relevance import most_relevant

_CLOSING_LINES = 8
_GAP_TOKENS = 8
"""About what it costs to start showing a new stretch of the page."""
_BESIDE = (0, 1, -1, 2)
_FURTHER = (3, 4, 5, 6, -2, 7, 8, -3)


def by_priority(lines: Sequence[Line], starts: Sequence[int], costs: Sequence[int], goal: str) -> list[int]:
    """Every line's index. Each kind of line queues for its own share, so that none starves the rest.

    Long lines arrive in pieces, and `starts` gives each piece's first piece.
    """
    openings = [index for index, start in enumerate(starts) if index == start]
    # The rest of a huge select or paragraph waits until the lines after it have had a turn.
    everything = openings + [index for index, start in enumerate(starts) if index != start]
    in_view = [index for index in everything if lines[index].in_view]
    out_of_view = [index for index in everything if not lines[index].in_view]
    relevant = most_relevant([line.text for line in lines], goal)

    def around(offsets: Sequence[int]) -> Iterator[int]:
        """The value or button that a match names is usually near it: in a table, within the same row."""
        for index in relevant:
            is_row = lines[index].role == "row"
            for near in (index + offset for offset in offsets):
                if 0 <= near < len(lines) and (not is_row or starts[near] == starts[index]):
                    yield near

    queues: list[tuple[float, Iterable[int]]] = [
        (20, [index for index in openings if lines[index].focused]),
        (8, [index for index in everything if lines[index].urgent]),
        (3, in_view),
        (2, relevant),
        (3, around(_BESIDE)),
        (1, around(_FURTHER)),
        (0.5, [index for index in openings if lines[index].role == "heading" or lines[index].role in FIELDS]),
        (0.3, reversed(openings[-_CLOSING_LINES:])),  # Totals, paging and submit buttons come last.
        (0.1, _outwards(out_of_view, in_view[len(in_view) // 2] if in_view else 0)),
    ]
    turns = [float("inf")] * len(lines)
    for share, queue in queues:
        spent = _GAP_TOKENS
        for index in dict.fromkeys(queue):
            spent += costs[index]
            turns[index] = min(turns[index], spent / share)
    return sorted(everything, key=turns.__getitem__)


def _outwards(indexes: Sequence[int], middle: int) -> list[int]:
    """Reading runs downwards, so what is below counts as nearer."""
    return sorted(indexes, key=lambda index: index - middle if index >= middle else 3 * (middle - index))

"""Merges trajectories into one graph of states and actions, and splits it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from hashlib import sha256

from agent.dataset import Draft
from agent.experience import Trajectory
from agent.identity import page_kind
from world_model.branching.points import Branch, Point, Split

_REMEMBERED_STEPS = 30


class StateGraph:
    """Holds a few ids for each state and action. The pages go straight to the draft's file."""

    def __init__(self, draft: Draft) -> None:
        self.trajectories = 0
        self._draft = draft
        self._points: dict[str, Point] = {}
        self._branches: defaultdict[str, dict[str, Branch]] = defaultdict(dict)

    def add(self, trajectory: Trajectory, source: str) -> None:
        self.trajectories += 1
        way: list[tuple[str, str]] = []
        for move in trajectory.moves:
            state, action = self._draft.add(move.page), self._draft.on_stored(move.page, move.action)
            known = self._branches[state].get(action)
            if move.after and (known is None or (known.blocked and not move.blocked)):
                after = self._draft.add(move.after)
                self._branches[state][action] = Branch(action=action, after=after, blocked=move.blocked)
                if state not in self._points:
                    self._points[state] = Point.model_construct(
                        state=state,
                        site=trajectory.site or "site",
                        kind=page_kind(move.page),
                        source=source,
                        task=trajectory.task,
                        goal=trajectory.goal,
                        way=way[-_REMEMBERED_STEPS:],
                        branches=(),
                    )
            way.append((state, action))

    def points(self, shares: dict[Split, float]) -> list[Point]:
        """Each site's decision points are shared out alike. What no share takes is for training."""
        by_site = defaultdict(list)
        for state, point in self._points.items():
            by_site[point.site].append(
                point.model_copy(update={"branches": [*self._branches[state].values()]})
            )
        return [point for site in sorted(by_site) for point in _split(by_site[site], shares)]


def _families(kinds: set[str]) -> dict[str, str]:
    """Each kind's widest form. Behind a dialog a page spells out less, and would pass for a new kind."""
    starred = defaultdict(list)
    for kind in sorted(kinds, key=lambda kind: (-kind.count("*"), kind)):
        if "*" in kind:
            starred[kind.count("/")].append(kind.split("/"))

    def widest(parts: list[str]) -> str:
        wider = (
            each
            for each in starred[len(parts) - 1]
            if all(theirs in ("*", own) for theirs, own in zip(each, parts, strict=True))
        )
        return "/".join(next(wider, parts))

    return {kind: widest(kind.split("/")) for kind in kinds}


def _split(points: Sequence[Point], shares: dict[Split, float]) -> Iterable[Point]:
    families = _families({point.kind for point in points})
    points = [point.model_copy(update={"kind": families[point.kind]}) for point in points]
    deciding = sorted((point for point in points if point.pairs()), key=lambda point: point.state)
    unseen, room = set(), shares["unseen"] * len(deciding)
    sizes = Counter(point.kind for point in deciding)
    for kind in sorted(sizes, key=lambda kind: sha256(kind.encode(errors="replace")).digest()):
        if sizes[kind] <= room / 2:  # Several small kinds say more than one large one.
            unseen.add(kind)
            if sum(sizes[each] for each in unseen) >= room:
                break
    # A state's id is a hash, so this order is as good as a shuffle.
    left = [point.state for point in deciding if point.kind not in unseen]
    splits: dict[str, Split] = {}
    for split in ("held_out", "validation"):
        count = round(shares[split] * len(deciding))
        splits |= dict.fromkeys(left[:count], split)
        left = left[count:]
    for point in sorted(points, key=lambda point: point.state):
        yield point.model_copy(
            update={"split": "unseen" if point.kind in unseen else splits.get(point.state, "train")}
        )

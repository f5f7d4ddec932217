"""Trajectories to decision points, and those to a memory."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, get_args

from pydantic import Field
from rich.console import Console

from agent.actions import parse_action
from agent.dataset import DataSet, drafting
from agent.errors import SetupError
from agent.experience import Move
from agent.identity import origin_of
from agent.settings import AsList
from harness.learning.mining.reading import Sources
from harness.learning.recipes import Share, UserPath
from harness.reporting.tables import Table, print_table
from harness.terminal import plain
from world_model.branching import KIND, Point, Split, StateGraph
from world_model.memory import Witness, witness_of, write_memory


@dataclass
class MineBranches:
    sources: Annotated[list[UserPath], AsList, Field(min_length=1)]
    out: UserPath = Path("results/branches")
    held_out: Share = 0.1
    """Of each site's decision points."""
    validation: Share = 0.05
    unseen: Share = 0.05
    """About so many, made up of whole kinds of page."""

    async def run(self, console: Console) -> None:
        sources = Sources(self.sources)
        with drafting(self.out) as draft:
            graph = StateGraph(draft)
            for source, trajectory in sources.read(console):
                graph.add(trajectory, source)
            points = graph.points(
                {"held_out": self.held_out, "validation": self.validation, "unseen": self.unseen}
            )
            if not points:
                raise SetupError("\n".join(["The sources have no step with its next page.", *sources.notes]))
            counts = _counts(points)
            draft.finish(KIND, points, sources.names, {site: dict(row) for site, row in counts.items()})
        columns = ["states", "actions", "decision points", "pairs", *get_args(Split)]
        rows = [[site, *(f"{row[column]:,}" for column in columns)] for site, row in counts.items()]
        notes = [
            f"From {graph.trajectories:,} trajectories. The last four columns count decision points.",
            *sources.notes,
            f"Written to {self.out}",
        ]
        print_table(console, Table("Branching data", ["site", *columns], rows, notes=notes))


def _counts(points: Sequence[Point]) -> dict[str, Counter[str]]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for point in points:
        pairs = len(point.pairs())
        counts[point.site].update({"states": 1, "actions": len(point.branches), "pairs": pairs})
        counts[point.site].update(["decision points", point.split] if pairs else [])
    return {**counts, "all": sum(counts.values(), Counter())}


@dataclass
class MineMemory:
    data: UserPath = Path("results/branches")
    out: UserPath = Path("results/memory.jsonl")
    splits: Annotated[tuple[Split, ...], AsList] = ("train",)
    """All four make the best memory, which `harness.evaluate` then has nothing new to test on."""

    async def run(self, console: Console) -> None:
        data = DataSet(self.data, KIND)
        points = [point for point in data.read(Point) if point.split in self.splits]
        places = Counter((point.site, origin_of(data.page(point.state).url)) for point in points)
        origins = dict(place for place, _ in reversed(places.most_common()))
        count = write_memory(self.out, _witnesses(data, points), data.description.sources.values(), origins)
        console.print(plain(f"{count:,} actions remembered in {self.out}"), soft_wrap=True)


def _witnesses(data: DataSet, points: Sequence[Point]) -> Iterator[Witness]:
    for point in points:
        for branch in point.branches:
            action, after = parse_action(branch.action), data.page(branch.after)
            if witness := witness_of(Move(data.page(point.state), action, after, blocked=branch.blocked)):
                yield witness

"""Demonstrations to preference pairs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

import networkx as nx
from pydantic import Field, NonNegativeInt, PositiveInt
from rich.console import Console

from agent.actions import Action, parse_action
from agent.dataset import DataSet, Draft, drafting
from agent.errors import SetupError
from agent.experience import Trajectory
from agent.settings import AsList
from harness.learning.mining.publishing import publish
from harness.learning.mining.reading import Sources
from harness.learning.recipes import Share, UserPath
from rankers.preferences.examples import Negative, Option, Preference, Split
from rankers.preferences.outcomes import NO_BRANCHES, Outcomes
from rankers.preferences.synthesis import Synthesis
from world_model import branching


@dataclass
class MinePreferences:
    sources: Annotated[list[UserPath], AsList, Field(min_length=1)]
    out: UserPath = Path("results/preferences")
    branches: UserPath | None = None
    """Branching data of the same sites, which gives false negatives away."""
    negatives: Literal["graph", "random"] = "graph"
    per_rule: PositiveInt = 3
    """The most negatives that one rule gives at one step."""
    held_out: Share = 0.1
    """Of each site's goals."""
    validation: Share = 0.05
    assume_success: bool = False
    """For sources that do not say which trajectories succeeded."""
    seed: NonNegativeInt = 0

    async def run(self, console: Console) -> None:
        sources, outcomes = Sources(self.sources), open_outcomes(self.branches)
        by_site: defaultdict[str, list[tuple[str, Trajectory]]] = defaultdict(list)
        for source, each in sources.read(console):
            if each.goal and (each.success or (each.success is None and self.assume_success)):
                by_site[each.site or "site"].append((source, each))
        if not by_site:
            raise SetupError(
                "The sources have no successful trajectory with a goal. If they do not say which succeeded, "
                "and all may be taken as demonstrations, add assume_success=true."
            )
        notes, steps = sources.notes, list[Preference]()
        with drafting(self.out) as draft:
            for site, found in sorted(by_site.items()):
                splits = self._splits({each.goal for _, each in found})
                # Each split has its own graph, so that none learns of another's tasks.
                for split in dict.fromkeys(splits.values()):
                    own = [(source, each) for source, each in found if splits[each.goal] == split]
                    synthesis = Synthesis([each for _, each in own], outcomes, self.per_rule, self.seed)
                    for source, each in own:
                        steps += self._steps(synthesis, each, draft, site=site, split=split, source=source)
                    notes += [
                        f"Proposals dropped from {site}'s training split: {count:,} × {reason}"
                        for reason, count in synthesis.dropped.items()
                        if split == "train"
                    ]
            publish(draft, steps, sources.names, self.out, console, notes)

    def _splits(self, goals: set[str]) -> dict[str, Split]:
        order = sorted(goals, key=lambda goal: sha256(goal.encode(errors="replace")).digest())
        labels: list[Split] = ["held_out"] * round(self.held_out * len(order))
        labels += ["validation"] * round(self.validation * len(order))
        return dict(zip(order, labels + ["train"] * len(order), strict=False))

    def _steps(
        self, synthesis: Synthesis, demonstration: Trajectory, draft: Draft, **labels: str
    ) -> Iterator[Preference]:
        way = [
            (draft.add(move.page), draft.on_stored(move.page, move.action)) for move in demonstration.moves
        ]
        for number, move in enumerate(demonstration.moves):
            negatives = synthesis.negatives(demonstration, number, self.negatives == "random")
            yield Preference.model_validate(
                labels
                | {
                    "state": way[number][0],
                    "task": demonstration.task,
                    "goal": demonstration.goal,
                    "way": way[:number],
                    "onward": way[number + 1 :],
                    "positive": Option(action=way[number][1]),
                    "negatives": [
                        Negative(action=draft.on_stored(move.page, action), rule=rule)
                        for action, rule in negatives.items()
                    ],
                }
            )


def open_outcomes(branches: Path | None) -> Outcomes:
    if branches is None:
        return NO_BRANCHES
    states: nx.DiGraph[str] = nx.DiGraph()
    data = DataSet(branches, branching.KIND)
    points = {point.state: point for point in data.read(branching.Point)}
    for point in points.values():
        states.add_edges_from((point.state, branch.after) for branch in point.branches if not branch.blocked)

    def taken(state: str) -> Iterator[tuple[Action, str]]:
        for branch in points[state].branches if state in points else ():
            if not branch.blocked:
                yield parse_action(branch.action), branch.after

    return Outcomes(states, taken, data.page)

"""What a report is about: the arms of one run, or of several, on the tasks that they share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from agent.records.stored import EpisodeRecord
from harness.reporting.figures.accounts import EpisodeAccount
from harness.reporting.figures.audit import Earned
from harness.reporting.figures.pairs import Pair, all_pairs
from harness.reporting.figures.run import Run
from harness.reporting.figures.summary import ArmSummary
from rankers.shaping import total


@dataclass(frozen=True, eq=False)
class Arm:
    label: str
    """Its name, after its run's if there are several."""
    name: str
    run: Run
    played: dict[str, EpisodeRecord]
    """By the task's name in the study."""

    @property
    def summary(self) -> ArmSummary:
        return self.run.summary.arms[self.name]

    @cached_property
    def earned(self) -> dict[str, Earned]:
        """Shaped returns by task. Empty where there is no success to hold them against."""
        scored = self.played.items() if self.run.scored else ()
        return {task: Earned(total(self.run.rewards[each.attempt]), each.success) for task, each in scored}

    def account(self, episode: EpisodeRecord) -> EpisodeAccount:
        return self.run.accounts.attempts[episode.attempt]


class Study:
    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = dict(zip(run_names(runs), runs, strict=True))
        self._identities: dict[str, tuple[str, str]] = {}
        self.arms = [
            Arm(
                f"{run_name}/{arm}" if len(runs) > 1 else arm,
                arm,
                run,
                {self._task_name(run_name, each): each for each in run.played_by(arm).values()},
            )
            for run_name, run in self.runs.items()
            for arm in run.manifest.models
        ]

    @property
    def title(self) -> str:
        return " vs ".join(self.runs)

    @property
    def envs(self) -> list[str]:
        return list(dict.fromkeys(run.manifest.env for run in self.runs.values()))

    @cached_property
    def tasks(self) -> dict[str, EpisodeRecord]:
        """In the order that they were started, each with an episode that says what it is."""
        tasks: dict[str, EpisodeRecord] = {}
        for _, task, episode in sorted(self.episodes(), key=lambda entry: entry[2].started):
            # An episode that could not start never learned its goal.
            if task not in tasks or not tasks[task].goal:
                tasks[task] = episode
        return tasks

    def episodes(self) -> Iterator[tuple[Arm, str, EpisodeRecord]]:
        return ((arm, task, episode) for arm in self.arms for task, episode in arm.played.items())

    @cached_property
    def pairs(self) -> list[Pair]:
        return all_pairs({arm.label: arm.played for arm in self.arms if arm.run.scored})

    @cached_property
    def main_pairs(self) -> list[Pair]:
        """In a run, each arm against the first and against the one before it; across runs, namesakes."""
        wanted = set()
        for run in self.runs.values():
            labels = [arm.label for arm in self.arms if arm.run is run]
            wanted |= {*pairwise(labels), *((labels[0], label) for label in labels)}
        arms = {arm.label: arm for arm in self.arms}
        across = [pair for pair in self.pairs if arms[pair.arm].run is not arms[pair.baseline].run]
        namesakes = [pair for pair in across if arms[pair.arm].name == arms[pair.baseline].name]
        return [*(namesakes or across), *(pair for pair in self.pairs if (pair.baseline, pair.arm) in wanted)]

    def _task_name(self, run_name: str, episode: EpisodeRecord) -> str:
        """Its id, unless an earlier run gave that id to another task, which must not be paired with it."""
        identity = (self.runs[run_name].manifest.env, episode.digest)
        names = (episode.task, *(f"{episode.task} in {name}" for name in list(self.runs)[1:]))
        known = next((name for name in names if self._identities.get(name) == identity), None)
        name = known or (
            f"{episode.task} in {run_name}" if episode.task in self._identities else episode.task
        )
        self._identities[name] = identity
        return name


def run_names(runs: Sequence[Run]) -> list[str]:
    """As much of the end of each path as tells the runs apart."""
    paths = [run.folder.path.resolve().parts for run in runs]
    depths = range(1, max(map(len, paths)) + 1)
    depth = next(depth for depth in depths if len({parts[-depth:] for parts in paths}) == len(paths))
    return ["/".join(parts[-depth:]) for parts in paths]

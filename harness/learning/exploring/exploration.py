"""Shares an exploration's actions out in rounds, and plays those that are left."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from playwright.async_api import Error as PlaywrightError
from rich.console import Console

from agent.errors import EpisodeError, SetupError
from agent.records.stored import EpisodeRecord, PageRecord, StopReason, Stored
from harness.browser import Browser
from harness.config.assembly import Assembly
from harness.environment import Demonstrating, Task, restores_itself
from harness.learning.exploring.analogy import Family, Precedent
from harness.learning.exploring.choice import Chooser
from harness.learning.exploring.explorer import Explorer, ExploreSettings
from harness.learning.exploring.visit import Visit
from harness.learning.progress import counting
from harness.learning.sources.runs import EXPLORE, recall
from harness.running.log import EpisodeLog
from harness.running.store import RunFolder
from harness.scheduling import run_in_order
from harness.terminal import plain

_ROUND = 40
"""The most actions in one round, which is what a resumed exploration may have to repeat."""


class Exploration:
    def __init__(
        self,
        assembly: Assembly,
        browser: Browser,
        settings: ExploreSettings,
        folder: RunFolder,
        emit: Callable[[Stored], None],
    ) -> None:
        self._env, self._config, self._browser = assembly.env, assembly.config, browser
        self._settings, self._folder, self._append = settings, folder, emit
        self._chooser = Chooser()
        self._families: defaultdict[str, Family] = defaultdict(Family)
        self._solved_tasks: set[str] = set()
        self._actions = self._solved = self._failed = self._failed_in_a_row = 0

    async def run(self, tasks: Sequence[Task], console: Console) -> None:
        done = [episode for episode in self._folder.episodes() if not episode.error]
        rounds = _rounds_left(tasks, math.ceil(self._settings.actions / len(tasks)), done)
        if rounds:
            self._recall(tasks, done)
        restores = restores_itself(self._env)
        writes = "allowed, since every episode gets a fresh site" if restores else "blocked"

        def say(line: str) -> None:
            console.print(plain(line), soft_wrap=True)

        say(f"{len(rounds):,} rounds to go, into {self._folder.path}. Writes are {writes}.")
        with counting(console, "rounds", len(rounds)) as advance:

            async def play(name: str, task: Task) -> None:
                await self._round(task, rounds[name, task.id])
                advance(f"{self._actions:,} actions, {self._solved:,} solved")

            # The scheduler knows which sites take one login at a time, and which another run has changed.
            readers = [task if task.access == "isolated" else replace(task, access="read") for task in tasks]
            names = list(dict.fromkeys(name for name, _ in rounds)) or ["0"]
            idle = {(name, task.id) for name in names for task in tasks} - rounds.keys()
            concurrency = self._config.concurrency
            await run_in_order(self._env, readers, names, idle, play, concurrency, self._folder.path, say)
        failed = f" {self._failed:,} rounds ended in an error, and the same command plays them again."
        say(
            f"{self._actions:,} actions recorded, and {self._solved:,} tasks solved."
            + failed * bool(self._failed)
        )

    def _recall(self, tasks: Sequence[Task], done: Sequence[EpisodeRecord]) -> None:
        families = {task.id: self._families[task.template] for task in tasks}
        for trajectories in recall(self._folder, done, Counter()):
            tried = ((move.page, move.action) for each in trajectories for move in each.moves)
            for page, action in dict.fromkeys(tried):
                self._chooser.note(page, action)
            for trajectory in trajectories:
                family = families.get(trajectory.task, Family())
                family.goals.add(trajectory.goal)
                if trajectory.success:
                    self._solved_tasks.add(trajectory.task)
                    if trajectory.moves[-1].after:  # One that ends in a stop was given, not found.
                        way = [(move.page, move.action) for move in trajectory.moves]
                        family.precedents.append(Precedent(trajectory.goal, way))

    async def _round(self, task: Task, actions: range) -> None:
        if self._settings.until_solved and task.id in self._solved_tasks:
            return
        named = Task(
            f"{task.id}#{actions.start}-{actions.stop}", task.template, task.sites, labels=task.labels
        )
        log = EpisodeLog(EXPLORE, named, self._emit, ())
        dice = random.Random(f"{self._config.seed} {named.id}")
        failure = None
        try:
            async with Visit(self._env, task, self._browser) as visit:
                # Where there is no training split, the goals are the test's.
                trains = task.labels.get("split") == "train"
                log.goal = visit.episode.goal if trains else ""
                family = self._families[task.template]
                explorer = Explorer(visit, log, self._chooser, family, self._settings, dice)
                if trains and not actions.start and isinstance(self._env, Demonstrating):
                    await explorer.follow(self._env.demonstration(task))
                await explorer.wander(len(actions))
                if explorer.solved:
                    self._solved_tasks.add(task.id)
        except (EpisodeError, PlaywrightError) as error:
            failure = error
        log.end(StopReason.STEP_LIMIT, None, failure)

    def _emit(self, record: Stored) -> None:
        self._append(record)
        if isinstance(record, PageRecord):
            self._actions += record.action is not None
            self._solved += record.solved
        elif isinstance(record, EpisodeRecord):
            self._failed += bool(record.error)
            self._failed_in_a_row = self._failed_in_a_row + 1 if record.error else 0
            if self._failed_in_a_row >= self._config.limits.errors_in_a_row:
                raise SetupError(f"{self._failed_in_a_row} rounds in a row failed. The last: {record.error}")


def _rounds_left(
    tasks: Sequence[Task], share: int, done: Sequence[EpisodeRecord]
) -> dict[tuple[str, str], range]:
    """By a round's name and its task's id: which of the task's share of actions it is to spend."""
    spent: defaultdict[str, set[int]] = defaultdict(set)
    for episode in done:
        task_id, _, span = episode.task.rpartition("#")
        spent[task_id].update(range(*map(int, span.split("-"))))
    rounds = {}
    for task in tasks:
        for (_, paid), run in groupby(range(share), lambda at: (at // _ROUND, at in spent[task.id])):  # noqa: B023
            if not paid:
                actions = list(run)
                rounds[str(actions[0]), task.id] = range(actions[0], actions[-1] + 1)
    return rounds

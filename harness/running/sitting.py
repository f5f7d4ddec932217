"""One command's share of a run: the episodes that are left, from the schedule to their records."""

from asyncio import Semaphore
from collections.abc import Mapping, Sequence
from functools import partial

from rich.console import Console

from agent.errors import SetupError
from agent.models.prices import priced
from agent.records.stored import SpanRecord, Stored
from harness.config.schema import RunConfig
from harness.environment import Task
from harness.executors import Emit, Executor
from harness.executors.deployments import Lane, deal, side_by_side
from harness.reporting.wording import counted
from harness.running.resume import standing
from harness.running.store import RunFolder
from harness.running.supervisor import Supervisor
from harness.running.trace import Trace
from harness.scheduling import Resettable, run_in_order


class Sitting:
    def __init__(
        self,
        config: RunConfig,
        lanes: Mapping[str, Lane],
        all_arms: Sequence[str],
        folder: RunFolder,
        append: Emit,
        console: Console,
    ) -> None:
        """`all_arms` includes those of earlier sittings."""
        self.config, self.lanes, self.folder = config, lanes, folder
        self._append = append
        self._arms = deal(list(lanes), list(config.arms), all_arms)
        self._slots = Semaphore(config.concurrency)

        episodes = folder.episodes()
        done = []
        for name, arms in self._arms.items():
            env, tasks = lanes[name].assembly.env, lanes[name].tasks
            can_reset = isinstance(env, Resettable) and env.reset.automatic
            selected = {task.id for task in tasks}
            stand = standing(episodes, tasks, arms, can_reset)
            done += [episode for episode in stand if episode.arm in arms and episode.task in selected]
        self._finished = {(episode.arm, episode.task) for episode in done}
        self.pending = len(tasks) * len(config.arms) - len(done)
        self.trace = Trace(console, list(config.arms), len(tasks), done)
        self.trace.say(
            f"{counted(len(tasks), 'task')} in {counted(len(config.arms), 'arm')}, "
            f"{counted(len(done), 'episode')} done so far, in {folder.path}"
        )
        for name in lanes if len(lanes) > 1 else ():
            self.trace.say(f"On the deployment {name}: {', '.join(self._arms.get(name, ['no arm']))}")
        failed = {(episode.arm, episode.task) for episode in episodes if episode.error}
        spent = (_with_a_price(span, config) for span in folder.read(SpanRecord))
        self.supervisor = Supervisor(config.limits, spent, failed)

    def emit(self, record: Stored) -> None:
        try:
            with self.folder.writing():
                self._append(record)
                if record.arm:
                    self.trace.show(record)
        except SetupError as error:
            # Raised here, it would pass for a fault of the episode.
            self.supervisor.stop(str(error))
        else:
            self.supervisor.watch(record)

    async def play_all(self, executor: Executor) -> None:
        async def play(deployment: str, arm: str, task: Task) -> None:
            async with self._slots:
                await self.supervisor.episode(partial(executor.play, deployment, arm, task, self.emit))

        async def play_on(deployment: str) -> None:
            lane = self.lanes[deployment]
            with self.folder.writing():
                await run_in_order(
                    lane.assembly.env,
                    lane.tasks,
                    self._arms[deployment],
                    self._finished,
                    partial(play, deployment),
                    self.config.concurrency,
                    self.folder.path,
                    self.trace.say,
                    deployment,
                )

        if self.pending:
            with self.trace.live():
                work = partial(side_by_side, list(self._arms), play_on, self.trace.say)
                await self.supervisor.over(work, executor.halt)


def _with_a_price(span: SpanRecord, config: RunConfig) -> SpanRecord:
    """Calls made before a price was given must count towards a dollar limit too."""
    if span.usage is None or span.usage.cost is not None:
        return span
    settings = getattr(config.models, span.role, config.grader)
    return span.model_copy(update={"usage": priced(span.usage, span.name, settings)})

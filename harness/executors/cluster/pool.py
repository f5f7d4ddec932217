"""Hands episodes to Ray workers, and replaces those that are lost."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from agent.errors import EpisodeError, SetupError
from agent.records.stored import EpisodeRecord, StopReason
from harness.environment import Task
from harness.executors import Emit, HaltedError
from harness.executors.cluster.luggage import Luggage
from harness.executors.cluster.worker import Chunk, Worker
from harness.reporting.wording import counted
from harness.running.log import EpisodeLog
from harness.running.store import RunFolder
from harness.scheduling import LostError

_TRIES = 3
_CLOSING_SECONDS = 20


class WorkerError(EpisodeError):
    cause = "worker"


@dataclass(eq=False)
class _Hired:
    actor: Any
    in_flight: int = 0


class Pool:
    """Ray must be connected. Use `start`, and `close` whatever comes of it."""

    def __init__(
        self,
        luggage: Luggage,
        digests: Mapping[str, str],
        folder: RunFolder,
        emit: Emit,
        say: Callable[[str], None],
    ) -> None:
        self._luggage, self._digests, self._folder = luggage, digests, folder
        self._emit_probe, self._say = emit, say
        self._settings = luggage.config.ray
        self._actors: list[Any] = []
        self._hiring: list[asyncio.Task[_Hired]] = []
        """One for each worker, done once it is ready."""
        self._losses: Counter[tuple[str, str]] = Counter()
        self._halted = False

    async def start(self) -> None:
        cpus = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
        wanted = self._settings.workers or max(1, sum(map(bool, cpus)))
        if wanted > sum(cpus):
            raise SetupError(f"The Ray cluster has {sum(cpus)} CPUs, so ray.workers={wanted} is too many.")
        count = min(wanted, self._luggage.config.concurrency)
        self._say(f"Starting {counted(count, 'Ray worker')}.")
        self._hiring = [asyncio.create_task(self._hire()) for _ in range(count)]
        # For all of them, or else the first would be given every episode in flight.
        await asyncio.wait(self._hiring, timeout=self._settings.patience, return_when=asyncio.FIRST_EXCEPTION)
        await self._least_busy(patience=0)

    async def close(self) -> None:
        for hiring in self._hiring:
            hiring.cancel()
        hired = await asyncio.gather(*self._hiring, return_exceptions=True)
        closing = [each.actor.close.remote() for each in hired if isinstance(each, _Hired)]
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*closing, return_exceptions=True), _CLOSING_SECONDS)
        for actor in self._actors:
            ray.kill(actor)

    def halt(self) -> None:
        if not self._halted:
            self._halted = True
            for actor in self._actors:
                actor.halt.remote()

    async def play(self, deployment: str, arm: str, task: Task, emit: Emit) -> None:
        finished = False
        async with self._worker() as worker:
            if self._halted:
                raise HaltedError
            try:
                async for sent in worker.actor.play.remote(deployment, arm, task):
                    match item := await sent:
                        case SetupError():
                            raise item
                        case Chunk():
                            self._keep(item)
                        case _:
                            emit(item)
                            finished = isinstance(item, EpisodeRecord)
            except RayError:
                self._replace(worker)
        if finished:
            return
        self._losses[arm, task.id] += 1
        if self._losses[arm, task.id] < _TRIES:
            raise LostError
        failure = WorkerError(
            f"{_TRIES} Ray workers were lost while playing it. They may be short of memory."
        )
        EpisodeLog(arm, task, emit, ()).end(StopReason.ERROR, None, failure)

    @asynccontextmanager
    async def _worker(self) -> AsyncIterator[_Hired]:
        """One that is alive, since an episode sent to a dead one would cost a reset of its sites."""
        while True:
            worker = await self._least_busy(self._settings.patience)
            worker.in_flight += 1
            try:
                await worker.actor.ping.remote()
                break
            except RayError:
                self._replace(worker)
        try:
            yield worker
        finally:
            worker.in_flight -= 1

    async def _least_busy(self, patience: float) -> _Hired:
        if not any(hiring.done() for hiring in self._hiring):
            await asyncio.wait(self._hiring, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
        ready = [hiring.result() for hiring in self._hiring if hiring.done()]
        if not ready:
            raise SetupError(
                f"No Ray worker was ready within {self._settings.patience:g} s. See that the cluster has "
                "a free CPU (`ray status`), or raise ray.patience."
            )
        return min(ready, key=lambda worker: worker.in_flight)

    async def _hire(self) -> _Hired:
        for _ in range(_TRIES):
            remote: Any = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(Worker)
            self._actors.append(actor := remote.remote())
            try:
                probes = await actor.start.remote(
                    self._luggage, version("forelook"), self._digests, self._folder.manifest()
                )
            except RayError as error:
                failure = str(error)
                self._dismiss(actor)
                if isinstance(error, RayTaskError):
                    break
            else:
                if isinstance(probes, SetupError):
                    raise SetupError(f"A Ray worker cannot start. {probes}")
                for probe in probes:
                    self._emit_probe(probe)
                return _Hired(actor)
        raise SetupError(f"A Ray worker cannot start. Every node needs Forelook and a Chromium.\n{failure}")

    def _replace(self, worker: _Hired) -> None:
        if worker.actor in self._actors:
            self._dismiss(worker.actor)
            self._say("A Ray worker was lost. Its episodes will be played again, and another is starting.")
            lost = next(each for each in self._hiring if each.done() and each.result() is worker)
            self._hiring[self._hiring.index(lost)] = asyncio.create_task(self._hire())

    def _dismiss(self, actor: Any) -> None:
        self._actors.remove(actor)
        ray.kill(actor)  # One that is only out of reach must not go on writing to the sites.

    def _keep(self, chunk: Chunk) -> None:
        path = self._folder.path / chunk.path
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(chunk.content)

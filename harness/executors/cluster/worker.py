"""The Ray actor: a local executor with its own Chromium, models and environments."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from agent.concurrency import all_of
from agent.errors import SetupError
from agent.records.stored import EpisodeRecord, Stored
from harness.browser import Browser
from harness.config.assembly import Assembly
from harness.environment import Task
from harness.executors import noting_probes
from harness.executors.cluster.luggage import Luggage
from harness.executors.deployments import open_lanes
from harness.executors.local import LocalExecutor
from harness.running.store import Manifest

_CHUNK_BYTES = 8 * 2**20


@dataclass(frozen=True)
class Chunk:
    """The next part of a screenshot or a download."""

    path: Path
    """Within the run's folder."""
    content: bytes


class Worker:
    """A `SetupError` is handed back as a value, since Ray would wrap it in a traceback and log it."""

    async def start(
        self, luggage: Luggage, release: str, digests: Mapping[str, str], manifest: Manifest
    ) -> list[Stored] | SetupError:
        self._stack = AsyncExitStack()
        self._playing: set[asyncio.Task[None]] = set()
        probes: list[Stored] = []
        try:
            if version("forelook") != release:
                raise SetupError(f"It has Forelook {version('forelook')}. Install {release} on every node.")
            with noting_probes(probes.append):
                await self._open(luggage, digests, manifest)
        except SetupError as error:
            return error
        return probes

    async def _open(self, luggage: Luggage, digests: Mapping[str, str], manifest: Manifest) -> None:
        scratch = Path(self._stack.enter_context(TemporaryDirectory(prefix="forelook-worker-")))
        self._folder = scratch / "run"
        self._folder.mkdir()
        assembly = Assembly(luggage.unpack(scratch / "luggage"), self._folder)
        self._stack.push_async_callback(assembly.close)
        browser = await self._stack.enter_async_context(Browser(assembly.config.browser))
        lanes = await self._stack.enter_async_context(open_lanes(assembly, browser, self._folder))
        if any(digests.items() - {(task.id, task.digest) for task in lane.tasks} for lane in lanes.values()):
            raise SetupError("Its environment has other tasks. Install the same packages on every node.")
        names = await all_of(model.check() for model in assembly.models.values())
        manifest.require_models(
            dict(zip(assembly.models, names, strict=True)), "Serve that one to every node."
        )
        self._executor = LocalExecutor(lanes, browser, self._folder)

    async def play(self, deployment: str, arm: str, task: Task) -> AsyncIterator[Stored | Chunk | SetupError]:
        """Each record as it is made, so that the trace is live and the budget is up to date."""
        records: asyncio.Queue[Stored | None] = asyncio.Queue()
        playing = asyncio.create_task(self._executor.play(deployment, arm, task, records.put_nowait))
        self._playing.add(playing)
        playing.add_done_callback(self._playing.discard)
        playing.add_done_callback(lambda _: records.put_nowait(None))
        while record := await records.get():
            if isinstance(record, EpisodeRecord):
                for chunk in self._take_files(record.attempt):
                    yield chunk
            yield record
        try:
            await playing
        except SetupError as error:
            yield error

    def _take_files(self, attempt: str) -> Iterator[Chunk]:
        for folder in self._folder.glob(f"files/*-{attempt}"):
            for path in filter(Path.is_file, folder.rglob("*")):
                with path.open("rb") as file:
                    for _ in range(0, path.stat().st_size or 1, _CHUNK_BYTES):
                        yield Chunk(path.relative_to(self._folder), file.read(_CHUNK_BYTES))
            shutil.rmtree(folder)

    async def ping(self) -> None:
        """Fails at the caller if this worker is gone."""

    async def halt(self) -> None:
        self._executor.halt()

    async def close(self) -> None:
        for playing in self._playing:
            playing.cancel()
        await asyncio.gather(*self._playing, return_exceptions=True)
        await self._stack.aclose()

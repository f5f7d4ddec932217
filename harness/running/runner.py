"""A whole run, from its settings to its closing table."""

import asyncio
import secrets
import shlex
import signal
import time
from collections.abc import Collection, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from pathlib import Path

from rich.console import Console

from agent.errors import SetupError
from agent.records.stored import Stored
from harness.browser import Browser
from harness.config.assembly import Assembly
from harness.config.schema import RunConfig
from harness.environment import Private
from harness.executors import Executor, noting_probes
from harness.executors.cluster import open_cluster, require_ray
from harness.executors.deployments import open_lanes
from harness.executors.local import LocalExecutor
from harness.running.preflight import preflight
from harness.running.resume import config_to_save, manifest_to_save
from harness.running.sitting import Sitting
from harness.running.store import RunFolder
from harness.scheduling import Deployed, revive
from harness.terminal import plain


async def run(config: RunConfig, console: Console, templates: Collection[str] | None = None) -> None:
    """With `templates`, the environment's other tasks are passed over."""
    folder = RunFolder(config.out.expanduser() if config.out else _new_folder(config.env_name))
    if config.executor == "ray":
        require_ray()
    with _stopping_when_terminated():
        async with AsyncExitStack() as stack:
            here = await stack.enter_async_context(AsyncExitStack())
            assembly = Assembly(config, folder.path)
            sitting, executor = await _prepare(assembly, templates, folder, console, stack, here)
            with _ending_with_a_report(folder, console):
                if config.executor == "ray" and sitting.pending:
                    executor = await _move_to_cluster(sitting, stack, here)
                await sitting.play_all(executor)


async def _prepare(
    assembly: Assembly,
    templates: Collection[str] | None,
    folder: RunFolder,
    console: Console,
    stack: AsyncExitStack,
    here: AsyncExitStack,
) -> tuple[Sitting, Executor]:
    """`here` comes to own this process's models, Chromium and environments, and `stack` the folder."""

    def say(line: str) -> None:
        console.print(plain(line, "yellow"), soft_wrap=True)

    # A new folder is made only after the preflight, so that a mistake leaves nothing behind.
    if folder.path.exists():
        with folder.writing():
            stack.enter_context(folder.held())
        config_to_save(assembly, folder)
    here.push_async_callback(assembly.close)
    browser = await here.enter_async_context(Browser(assembly.config.browser))
    lanes = await here.enter_async_context(open_lanes(assembly, browser, folder.path))
    if templates is not None:
        lanes = {name: lane.narrowed_to(templates) for name, lane in lanes.items()}
    probes: list[Stored] = []
    with noting_probes(probes.append):
        for name, lane in lanes.items():
            try:
                names = await preflight(lane.assembly, browser, console)
            except SetupError:
                with folder.writing():
                    if not await revive(lane.assembly.env, lane.tasks, folder.path, say, name):
                        raise
                names = await preflight(lane.assembly, browser, console)

    with folder.writing():
        stack.enter_context(folder.held())
        saved = config_to_save(assembly, folder)
        manifest = manifest_to_save(assembly, folder, names, browser.version)
        redact = assembly.env.redact if isinstance(assembly.env, Private) else None
        append = stack.enter_context(folder.appending(redact))
        for probe in probes:
            append(probe)
        sitting = Sitting(assembly.config, lanes, list(saved["arms"]), folder, append, console)
        folder.describe(saved, manifest)
    return sitting, LocalExecutor(lanes, browser, folder.path)


async def _move_to_cluster(sitting: Sitting, stack: AsyncExitStack, here: AsyncExitStack) -> Executor:
    sitting.supervisor.require_budget()
    # A worker on this machine takes over the usual ports. Only the checks after a reset need them here.
    if not any(isinstance(lane.assembly.env, Deployed) for lane in sitting.lanes.values()):
        await here.aclose()
    tasks = next(iter(sitting.lanes.values())).tasks
    return await stack.enter_async_context(
        open_cluster(sitting.config, tasks, sitting.folder, sitting.emit, sitting.trace.say)
    )


@contextmanager
def _ending_with_a_report(folder: RunFolder, console: Console) -> Iterator[None]:
    def publish() -> None:
        # Imported only now, so that episodes neither wait for its libraries nor share memory with them.
        from harness.reporting.publish import publish

        with folder.writing():
            publish(folder, console)

    try:
        try:
            yield
        except BaseException:
            with suppress(SetupError):  # What stopped the run matters more.
                publish()
            raise
        publish()
    except BaseException:
        resume = f"The same command with out={shlex.quote(str(folder.path))} resumes this run."
        console.print(plain(resume, "yellow"), soft_wrap=True)
        raise


@contextmanager
def _stopping_when_terminated() -> Iterator[None]:
    """SIGTERM, which is how schedulers and containers end a job, stops a run as Ctrl-C does."""
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task
    terminated = asyncio.Event()

    def terminate() -> None:
        if not terminated.is_set():
            terminated.set()
            task.cancel()

    loop.add_signal_handler(signal.SIGTERM, terminate)
    try:
        yield
    except asyncio.CancelledError:
        if terminated.is_set():
            raise SystemExit(128 + signal.SIGTERM) from None
        raise
    finally:
        loop.remove_signal_handler(signal.SIGTERM)


def _new_folder(env: str) -> Path:
    return Path("results") / f"{env}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"

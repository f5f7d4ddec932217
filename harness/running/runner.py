"""A whole run, from its settings to its closing table."""

import re
import shlex
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rich.console import Console

from agent.errors import SetupError
from agent.records.accounts import reporting_to
from agent.records.stored import SpanRecord, Stored
from harness.browser import Browser
from harness.config.assembly import Assembly
from harness.config.schema import RunConfig
from harness.environment import Private, Task
from harness.reporting.publish import publish
from harness.running.episode import Attempt, Stage
from harness.running.preflight import preflight
from harness.running.resume import merged_config, standing
from harness.running.store import Manifest, RunFolder, map_text
from harness.running.supervisor import Supervisor
from harness.running.trace import Trace
from harness.scheduling import Resettable, run_in_order
from harness.terminal import plain

_URL_PASSWORD = re.compile(r"(://[^/:@\s]*):[^/@\s]+@")


async def run(config: RunConfig, console: Console) -> None:
    folder = RunFolder(config.out.expanduser() if config.out else _new_folder(config.env_name))
    assembly = Assembly(config, folder.path)
    redact = assembly.env.redact if isinstance(assembly.env, Private) else None
    saved = map_text(
        assembly.saved, lambda text: _URL_PASSWORD.sub(r"\1:***@", redact(text) if redact else text)
    )
    if folder.started:
        saved = merged_config(folder.config(), saved)
    elif (folder.path / "config.yaml").exists():
        raise SetupError(f"{folder.path} has a config.yaml that is not a run's. Give another out=.")

    async with AsyncExitStack() as stack:
        stack.push_async_callback(assembly.close)
        browser = await stack.enter_async_context(Browser(config.browser))
        tasks = await stack.enter_async_context(assembly.env.open(browser, config.seed))
        probes: list[Stored] = []
        with reporting_to(
            lambda span: probes.append(SpanRecord(arm="", task="", attempt="", step=0, **dict(span)))
        ):
            names = await preflight(assembly, browser, console)

        folder.path.mkdir(parents=True, exist_ok=True)
        append = stack.enter_context(folder.appending(redact))
        folder.describe(saved, _manifest(assembly, browser, names, folder))
        for probe in probes:
            append(probe)
        try:
            await _play_all(assembly, browser, tasks, folder, append, console)
        except BaseException:
            resume = f"The same command with out={shlex.quote(str(folder.path))} resumes this run."
            stack.callback(console.print, plain(resume, "yellow"), soft_wrap=True)
            raise
        finally:
            publish(folder, console)


async def _play_all(
    assembly: Assembly,
    browser: Browser,
    tasks: Sequence[Task],
    folder: RunFolder,
    append: Callable[[Stored], None],
    console: Console,
) -> None:
    config, arms = assembly.config, list(assembly.agents)
    selected = {task.id for task in tasks}
    can_reset = isinstance(assembly.env, Resettable) and assembly.env.reset.automatic
    earlier = standing(folder.episodes(), tasks, arms, can_reset)
    counted = [episode for episode in earlier if episode.arm in arms and episode.task in selected]
    trace = Trace(console, arms, len(tasks), counted)
    trace.say(
        f"{len(tasks)} tasks in {len(arms)} arms, {len(counted)} episodes done so far, in {folder.path}"
    )

    supervisor = Supervisor(config.limits, folder.read(SpanRecord))

    def emit(record: Stored) -> None:
        try:
            append(record)
        except OSError as error:
            # Raised here, it would pass for a fault of the episode.
            supervisor.stop(f"Cannot write to {folder.path}: {error.strerror}.")
        else:
            supervisor.watch(record)
            trace.show(record)

    stage = Stage(assembly.env, browser, config, folder.path, emit)

    async def play(arm: str, task: Task) -> None:
        await Attempt(stage, arm, assembly.agents[arm], task).play()

    finished = {(episode.arm, episode.task) for episode in earlier}
    with trace.live():
        await supervisor.over(
            partial(
                run_in_order,
                assembly.env,
                tasks,
                arms,
                finished,
                play,
                config.concurrency,
                folder.path,
                trace.say,
            )
        )


def _new_folder(env: str) -> Path:
    return Path("results") / f"{env}-{time.strftime('%Y%m%d-%H%M%S')}"


def _manifest(assembly: Assembly, browser: Browser, names: dict[str, str], folder: RunFolder) -> Manifest:
    models: dict[str, Any] = {
        arm: {role: names[role] for role in roles} for arm, roles in assembly.roles.items()
    }
    earlier = folder.manifest().models if folder.started else {}
    for role, name in (pair for roles in earlier.values() for pair in roles.items()):
        if names.get(role, name) != name:
            raise SetupError(
                f"This run's {role} was {name}, but its server now has {names[role]}. Give a new out=."
            )
    versions = {package: version(package) for package in ("forelook", "playwright")}
    versions["chromium"] = browser.version
    return Manifest(env=assembly.config.env_name, models=earlier | models, versions=versions)

"""From a command line to a folder of explored pages, which is a run's folder with the one arm `explore`."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from importlib.metadata import version
from pathlib import Path

from rich.console import Console

from agent.errors import SetupError
from harness.browser import Browser
from harness.config.assembly import Assembly
from harness.config.compose import compose_config
from harness.config.schema import RunConfig
from harness.config.validation import validated
from harness.environment import Private
from harness.learning.exploring.exploration import Exploration
from harness.learning.exploring.explorer import ExploreSettings
from harness.learning.sources.runs import EXPLORE, is_for_testing
from harness.running.preflight import preflight
from harness.running.resume import config_to_save
from harness.running.store import Manifest, RunFolder
from harness.terminal import plain

_ENV_DEFAULTS = {
    "gitea": ["env.split=train"],
    "miniwob": ["env.split=train", "env.tasks=all", "env.instances=4"],
    "site": ["env.goal=Explore"],
}


async def explore(overrides: Sequence[str], console: Console, folders: Sequence[Path] = ()) -> None:
    env_name = compose_config(overrides, folders)["env_name"]
    composed = compose_config([*_ENV_DEFAULTS.get(env_name, ()), "concurrency=4", *overrides], folders)
    own = {key: composed.pop(key) for key in ExploreSettings.model_fields if key in composed}
    settings = validated(ExploreSettings, own)
    config = validated(RunConfig, composed | {"arms": {EXPLORE: {}}})
    folder = RunFolder((config.out or Path("results") / f"explore-{env_name}").expanduser())
    assembly = Assembly(config, folder.path, with_models=False)

    async with AsyncExitStack() as stack:
        if folder.started and EXPLORE not in folder.manifest().models:
            raise SetupError(f"{folder.path} holds a run, not an exploration. Give another out=.")
        browser = await stack.enter_async_context(Browser(config.browser))
        tasks = await stack.enter_async_context(assembly.env.open(browser, config.seed))
        if kept := [task.id for task in tasks if is_for_testing(task.labels)]:
            raise SetupError(
                f"{kept[0]} is not a training task, so nothing may be learned from it. Use env.split=train."
            )
        await preflight(assembly, browser, console)
        with folder.writing():
            redact = assembly.env.redact if isinstance(assembly.env, Private) else None
            emit = stack.enter_context(folder.appending(redact))
            versions = {"forelook": version("forelook"), "chromium": browser.version}
            manifest = Manifest(env=env_name, models={EXPLORE: {}}, versions=versions)
            folder.describe(config_to_save(assembly, folder), manifest)
            await Exploration(assembly, browser, settings, folder, emit).run(tasks, console)
    console.print(
        plain(f"Next: python -m harness.mine recipe=branches sources={folder.path}"), soft_wrap=True
    )

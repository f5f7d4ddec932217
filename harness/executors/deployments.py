"""Several copies of an environment's sites, each with the arms that run on it."""

import copy
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from agent.concurrency import all_of
from agent.errors import SetupError
from harness.browser import Browser
from harness.config.assembly import Assembly
from harness.config.components import build
from harness.environment import Task
from harness.scheduling import Resettable, changing_addresses

ONLY = ""
"""The deployment of a run that names none."""


@dataclass(frozen=True)
class Lane:
    """One deployment, open."""

    assembly: Assembly
    """The run's models and agents, with this deployment's environment."""
    tasks: Sequence[Task]

    def narrowed_to(self, templates: Collection[str]) -> Lane:
        return Lane(self.assembly, [task for task in self.tasks if task.template in templates])


@asynccontextmanager
async def open_lanes(assembly: Assembly, browser: Browser, folder: Path) -> AsyncIterator[dict[str, Lane]]:
    assemblies = {name: _at(name, assembly, folder) for name in assembly.config.deployments}
    async with AsyncExitStack() as stack:
        lanes = {
            name: Lane(each, await stack.enter_async_context(each.env.open(browser, assembly.config.seed)))
            for name, each in (assemblies or {ONLY: assembly}).items()
        }
        _require_apart(lanes)
        yield lanes


def _at(name: str, assembly: Assembly, folder: Path) -> Assembly:
    config = assembly.config
    if not {"urls", "reset"} <= assembly.saved["env"].keys():
        raise SetupError(f"+env={config.env_name} has no shared sites, so it takes no deployments.")
    if "reset" in config.env:
        raise SetupError(f"Each deployment has its own reset. Set deployments.{name}.reset, not env.reset.")
    own = config.deployments[name]
    spec = config.env | {"urls": config.env.get("urls", {}) | own.urls, "reset": own.reset}
    there = copy.copy(assembly)
    supplies = {"grader": lambda: assembly.grader, "folder": lambda: folder}
    there.env = build(spec, ["deployments", name], supplies).instance
    return there


def _require_apart(lanes: Mapping[str, Lane]) -> None:
    """Or else one arm would change, or reset, the sites under another."""
    envs = {name: lane.assembly.env for name, lane in lanes.items()}
    for (one, ours), (other, theirs) in combinations(envs.items(), 2):
        if shared := set(changing_addresses(ours).values()) & set(changing_addresses(theirs).values()):
            raise SetupError(
                f"The deployments {one} and {other} share {', '.join(sorted(shared))}. Give each its own, "
                f"with deployments.{other}.urls.SITE=URL, and name sites in tasks by their placeholders."
            )
        resets = [env.reset for env in (ours, theirs) if isinstance(env, Resettable) and env.reset.automatic]
        if len({(reset.url, reset.command) for reset in resets}) < len(resets):
            raise SetupError(
                f"The deployments {one} and {other} have the same reset, which would undo an episode under "
                f"way. Give each its own, with deployments.{other}.reset.url or .command."
            )


def deal(deployments: Sequence[str], arms: Sequence[str], order: Sequence[str]) -> dict[str, list[str]]:
    """Each deployment's arms. `order` has all the arms that the run ever had, so that none moves."""
    dealt: dict[str, list[str]] = {}
    for arm in arms:
        dealt.setdefault(deployments[order.index(arm) % len(deployments)], []).append(arm)
    return dealt


async def side_by_side(
    deployments: Sequence[str], work: Callable[[str], Awaitable[None]], say: Callable[[str], None]
) -> None:
    """One that stops, say for a reset by hand, does not hold up the others."""
    if len(deployments) == 1:
        return await work(deployments[0])

    async def stop_of(name: str) -> str | None:
        try:
            await work(name)
        except SetupError as error:
            say(f"The deployment {name} has stopped: {str(error).splitlines()[0]}")
            return f"On the deployment {name}: {error}"
        return None

    if stops := list(filter(None, await all_of(map(stop_of, deployments)))):
        raise SetupError("\n".join(stops))
    return None

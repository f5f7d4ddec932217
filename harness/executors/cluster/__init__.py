"""`executor=ray`. Ray is imported only once there are episodes to play on it."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from importlib.util import find_spec

from agent.errors import SetupError
from harness.config.schema import RunConfig
from harness.environment import Task
from harness.executors import Emit, Executor
from harness.running.store import RunFolder


def require_ray() -> None:
    if not find_spec("ray"):
        raise SetupError("executor=ray needs the ray extra. In the checkout: pip install -e '.[ray]'")


@asynccontextmanager
async def open_cluster(
    config: RunConfig, tasks: Sequence[Task], folder: RunFolder, emit: Emit, say: Callable[[str], None]
) -> AsyncIterator[Executor]:
    from harness.executors.cluster.connection import connected
    from harness.executors.cluster.luggage import Luggage

    luggage = Luggage.pack(config, {site for task in tasks for site in task.sites})
    async with connected(config.ray.address):
        # Only now, since Ray reads its variables as it is imported.
        from harness.executors.cluster.pool import Pool

        pool = Pool(luggage, {task.id: task.digest for task in tasks}, folder, emit, say)
        try:
            await pool.start()
            yield pool
        finally:
            await pool.close()

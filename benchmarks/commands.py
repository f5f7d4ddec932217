"""Every command on a small input and on ten times as much: `python -m benchmarks.commands [SIZE]`.

Each is a process of its own, and reads what the ones before it wrote. Prints Markdown.
"""

import argparse
import asyncio
import os
import shlex
import sys
import tempfile
import time
from pathlib import Path

from tests.support.shop import Shop

MINIWOB = (
    "+env=miniwob env.split=train "
    "env.tasks=[click-menu,click-tab-2,email-inbox-delete,login-user-popup,navigate-tree]"
)


def commands(size: int, shop: Shop) -> dict[str, str]:
    return {
        "`run`, a scripted model": f"run {shlex.join(shop.line)}",
        "`rescore`": f"rescore {shop.out}",
        "`run`, the packaged models": f"run {MINIWOB} env.instances={size} arms=[react,bo5_state] "
        "max_steps=6 out=played",
        "`report`": "report played",
        "`rerank`": "rerank played",
        "`evaluate recipe=study`": "evaluate recipe=study runs=[played] headline=[react,bo5_state]",
        "`mine recipe=choices`": "mine recipe=choices sources=played",
        "`mine recipe=segments`": "mine recipe=segments sources=played",
        "`train recipe=reward_model`": f"train recipe=reward_model supervised.steps={size}",
        "`train recipe=improve`": f"train recipe=improve dpo.steps={size} dpo.batch=1 grpo.steps=0",
        "`explore`": f"explore {MINIWOB} env.instances={4 * size} actions={60 * size} out=explored",
        "`mine recipe=branches`": "mine recipe=branches sources=explored",
        "`mine recipe=memory`": "mine recipe=memory",
        "`evaluate recipe=matching`": "evaluate recipe=matching only=[memory] second_matcher=null",
        "`mine recipe=preferences`": "mine recipe=preferences sources=[played,explored]",
        "`mine recipe=predict`": "mine recipe=predict",
        "`train recipe=cross_encoder`": f"train recipe=cross_encoder supervised.steps={size}",
        "`evaluate recipe=ranking`": "evaluate recipe=ranking data=results/preferences split=train "
        "only=[graph] views=actions",
    }


def timed(command: str) -> tuple[float, float]:
    """Its seconds, and the most megabytes that one of its processes held."""
    module, *arguments = shlex.split(command)
    log = Path("log.txt")
    output = [(os.POSIX_SPAWN_OPEN, 1, log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)]
    line, started = [sys.executable, "-m", f"harness.{module}", *arguments], time.perf_counter()
    _, status, used = os.wait4(os.posix_spawn(sys.executable, line, os.environ, file_actions=output), 0)
    if status:
        sys.exit(f"{log.read_text()}\nThis failed: {command}")
    return time.perf_counter() - started, used.ru_maxrss / 1e3


async def measure(size: int, folder: Path) -> dict[str, tuple[float, float]]:
    folder.mkdir()
    os.chdir(folder)
    async with Shop(folder, ["Mug"] * 10 * size) as shop:
        return {name: await asyncio.to_thread(timed, line) for name, line in commands(size, shop).items()}


async def main(size: int, folder: Path) -> None:
    small, large = [await measure(each, folder / str(each)) for each in (size, 10 * size)]
    print("| Command | Small | Ten times | Memory, small | Ten times |\n|---|--:|--:|--:|--:|")
    for name in small:
        (seconds, memory), (more_seconds, more_memory) = small[name], large[name]
        print(
            f"| {name} | {seconds:.1f} s | {more_seconds:.1f} s | {memory:,.0f} MB | {more_memory:,.0f} MB |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int, nargs="?", default=2)
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(parser.parse_args().size, Path(temporary)))

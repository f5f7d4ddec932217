"""Every command on a small input and on ten times as much: `python -m benchmarks.commands`.

Each is a process of its own, and reads what the ones before it wrote. Prints Markdown.
"""

import argparse
import asyncio
import os
import shlex
import tempfile
from pathlib import Path

from benchmarks.processes import Spent, timed
from tests.support.shop import Shop

TASKS = "[click-menu,click-tab-2,email-inbox-delete,login-user-popup,navigate-tree]"
MINIWOB = f"+env=miniwob env.split=train env.tasks={TASKS}"
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def commands(size: int, shop: Shop) -> dict[str, str]:
    def recipe(command: str, name: str, settings: str = "") -> dict[str, str]:
        return {f"`{command} recipe={name}`": f"{command} recipe={name} {settings}"}

    steps = f"supervised.steps={size}"
    return {
        "`run`, a scripted model": f"run {shlex.join(shop.line)}",
        "`rescore`": f"rescore {shop.out}",
        "`run`, the packaged models": f"run {MINIWOB} env.instances={size} arms=[react,bo5_state] "
        "max_steps=6 out=played",
        "`report`": "report played",
        "`rerank`": "rerank played",
        **recipe("evaluate", "study", "runs=[played] headline=[react,bo5_state]"),
        **recipe("mine", "choices", "sources=played"),
        **recipe("mine", "segments", "sources=played"),
        **recipe("train", "reward_model", steps),
        **recipe("train", "improve", f"dpo.steps={size} dpo.batch=1 grpo.steps={size} grpo.batch=1"),
        "`explore`": f"explore {MINIWOB} env.instances={4 * size} actions={60 * size} out=explored",
        **recipe("mine", "branches", "sources=explored"),
        **recipe("mine", "memory"),
        **recipe("train", "world_model", f"{steps} grpo.steps=0"),
        **recipe("evaluate", "matching", "only=[memory] second_matcher=null"),
        **recipe("mine", "preferences", "sources=[played,explored]"),
        **recipe("evaluate", "negatives", f"sample={5 * size}"),
        **recipe("mine", "predict"),
        **recipe("mine", "verify", f"teacher.provider=local teacher.name={SMALL_MODEL} steps={size}"),
        **recipe("train", "policy", steps),
        **recipe("mine", "sample", f"splits=train steps={size}"),
        **recipe("train", "prm", steps),
        **recipe("train", "cross_encoder", steps),
        **recipe("evaluate", "ranking", "data=results/preferences split=train only=[graph] views=actions"),
        **recipe(
            "train",
            "rounds",
            f"rounds=1 play.env.tasks={TASKS} play.env.instances={size} play.max_steps=6 practise=null "
            f"evaluate.arms=[react,bo5_state] reward_model.{steps} improve.dpo.steps={size} "
            "improve.dpo.batch=1 improve.grpo.steps=0 out=rounds",
        ),
        **recipe(
            "evaluate",
            "learning",
            "runs.miniwob.before=rounds/round-0/evaluate runs.miniwob.after=rounds/round-1/evaluate "
            "runs.gitea=null",
        ),
    }


async def measure(size: int, folder: Path) -> dict[str, Spent]:
    folder.mkdir()
    os.chdir(folder)
    async with Shop(folder, ["Mug"] * 10 * size) as shop:
        lines = commands(size, shop).items()
        return {name: await asyncio.to_thread(timed, *shlex.split(line)) for name, line in lines}


async def main(folder: Path) -> None:
    small, large = [await measure(size, folder / str(size)) for size in (1, 10)]
    print("| Command | Small | Ten times | Memory, small | Ten times |\n|---|--:|--:|--:|--:|")
    for name in small:
        both = small[name], large[name]
        cells = [*(f"{each.seconds:.1f} s" for each in both), *(f"{each.megabytes:,.0f} MB" for each in both)]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary)))

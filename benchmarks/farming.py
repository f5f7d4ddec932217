"""What scripted farmers earn in shaped rewards, on real sites: `python -m benchmarks.farming [TASKS]`.

Each plays six steps of so many tasks of each site, and is held against doing nothing for as long.
"""

import argparse
import asyncio
import tempfile
from math import nan
from pathlib import Path
from statistics import fmean

from harness.browser import Browser
from harness.config.assembly import Assembly
from rankers.shaping import IDLE_COST
from tests.support.farmers import FARMERS, earned_by, nothing
from tests.support.runs import configure

SITES = {
    "gitea": ["env.split=validation"],
    # Only the test split has the kinds with something to toggle.
    "miniwob": [
        "env.tasks=[click-tab-2,click-tab-2-hard,click-checkboxes,click-collapsible,click-collapsible-2]",
        "env.instances=4",
    ],
}


async def main(count: int, folder: Path) -> None:
    for site, settings in SITES.items():
        config = configure(f"+env={site}", "max_steps=6", "limits.repeats=6", *settings)
        env = Assembly(config, folder, with_models=False).env
        async with Browser(config.browser) as browser, env.open(browser, 0) as tasks:
            for script in (nothing, *FARMERS):
                played = [
                    await earned_by(script, env, task, browser, config, folder) for task in tasks[:count]
                ]
                # A click that happens to solve the task has farmed nothing.
                unsolved = [(earned.reward, steps) for earned, steps in played if not earned.success]
                mean = fmean(reward for reward, _ in unsolved) if unsolved else nan
                ahead = sum(reward > 1e-6 - IDLE_COST * len(steps) for reward, steps in unsolved)
                acting = sum(any(step.diff for step in steps) for _, steps in unsolved)
                print(
                    f"{site} {script.__name__}: mean {mean:.2f}, above "
                    f"doing nothing in {ahead} of {len(unsolved)} unsolved tasks; pages changed in {acting}"
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=int, nargs="?", default=20)
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(parser.parse_args().tasks, Path(temporary)))

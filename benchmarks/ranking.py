"""How long a trained cross-encoder takes to rank five candidates, on a preference set's held-out steps.

python benchmarks/ranking.py results/preferences-state results/ranker-graph-state/ranker
"""

import argparse
import asyncio
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import numpy as np

from agent.dataset import DataSet
from agent.models.settings import ModelSettings
from rankers import BestOfN
from rankers.cross_encoder import CrossEncoderJudge
from rankers.preferences.examples import KIND, Preference


async def main(folder: Path, adapter: str, base: str) -> None:
    data = DataSet(folder, KIND)
    judge = CrossEncoderJudge(ModelSettings(provider="cross_encoder", name=base, adapter=adapter))
    await judge.check()
    milliseconds = defaultdict(list)
    for step in data.read(Preference):
        five = [option.candidate() for option in (step.positive, *step.negatives)[:5]]
        if step.split == "held_out" and len(five) == 5:
            situation = data.situation(step.goal, step.way, step.state)
            # A page of its own, as in play, so that no score is known from an earlier step.
            situation = replace(situation, page=replace(situation.page))
            started = perf_counter()
            await BestOfN(judge).rank(situation, five)
            milliseconds[step.site].append(1000 * (perf_counter() - started))
    for site, own in sorted(milliseconds.items()):
        median, high, most = np.percentile(own, [50, 95, 100])
        print(
            f"{site}: {len(own)} steps, median {median:.0f} ms, 95th percentile {high:.0f}, most {most:.0f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("adapter")
    parser.add_argument("--base", default="cross-encoder/ms-marco-MiniLM-L6-v2")
    given = parser.parse_args()
    asyncio.run(main(given.data, given.adapter, given.base))

"""Time and peak memory of `harness.mine recipe=branches` on as many steps as Go-Browse has.

    python benchmarks/mining.py ROWS.jsonl.gz [--steps 200000]

ROWS is a sample of Go-Browse's raw rows. Its trees are dealt into trajectories of eight steps, and
each gets a line of its own, so that three in four pages are new states and the rest are met again.
"""

import argparse
import gzip
import json
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LENGTH = 8


def rows(sample, steps):
    dice = random.Random(0)
    trees = [tree for row in sample if "] link" in (tree := row["step_data"]["obs"]["axtree_txt"])]
    links = [re.findall(r"\[(\d+)\] link", tree) for tree in trees]
    for number in range(steps):
        trajectory, step = divmod(number, LENGTH)
        page = dice.randrange(steps // 50) if step < 2 else steps + number
        kind = page % len(trees)
        yield {
            "graph_data": sample[0]["graph_data"],
            "node_data": sample[0]["node_data"],
            "traj_data": {"goal": f"Goal {trajectory}", "traj_num": trajectory, "success": True},
            "step_data": {
                "step_number": step,
                "parsed_action": f"click('{dice.choice(links[kind])}')",
                "obs": {"axtree_txt": f"{trees[kind].rstrip()}\n\tStaticText 'Page {page}'"},
            },
        }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", type=Path)
    parser.add_argument("--steps", type=int, default=200_000)
    arguments = parser.parse_args()
    with gzip.open(arguments.rows, "rt", encoding="utf-8") as lines:
        sample = [row.get("json", row) for row in map(json.loads, lines)]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "rows.jsonl"
        with source.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows(sample, arguments.steps))
        started = time.perf_counter()
        command = ["-m", "harness.mine", "recipe=branches", f"sources={source}", f"out={folder}/out"]
        subprocess.run([sys.executable, *command], check=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds, cpu = time.perf_counter() - started, used.ru_utime + used.ru_stime
        print(f"{arguments.steps:,} steps in {source.stat().st_size / 1e9:.1f} GB took {seconds:.0f} s,")
        print(f"{cpu:.0f} s of CPU, and at most {used.ru_maxrss / 1000:,.0f} MB of memory.")


if __name__ == "__main__":
    main()

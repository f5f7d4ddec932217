"""Trajectories from a file in either outside format."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from agent.errors import SetupError
from agent.experience import Trajectory
from harness.learning.sources.go_browse import read_go_browse
from harness.learning.sources.lines import objects
from harness.learning.sources.webarena_steps import read_webarena_steps


def read_file(path: Path, skipped: Counter[str]) -> Iterator[Trajectory]:
    """The first row's columns tell the format, and an unknown one is refused at once."""
    _, first = next(objects(path), (0, {}))
    if {"step_data", "traj_data"} <= first.keys():
        return read_go_browse(path, skipped)
    if {"episode", "observation"} <= first.keys():
        return read_webarena_steps(path, skipped)
    found = f"has the columns {', '.join(map(repr, list(first)[:12]))}" if first else "has no steps"
    raise SetupError(
        f"{path} {found}. Give Go-Browse's raw rows (step_data, traj_data) or WebArena steps "
        "(episode, step, objective, url, observation, action)."
    )

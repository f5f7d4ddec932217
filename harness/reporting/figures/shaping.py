"""The shaped rewards of a run's episodes. A large run's are shared out among the cores."""

import os
from collections.abc import Mapping, Sequence
from itertools import batched
from math import ceil
from pathlib import Path

from agent.records.stored import EpisodeRecord
from harness.running.attempts import parsed_steps, step_lines
from harness.running.store import RunFolder
from rankers.shaping import Hints, Reward, shaped

STEPS_WORTH_A_PROCESS = 10_000


def rewards_of(
    run: Path, episodes: Sequence[EpisodeRecord], hints: Mapping[str, Hints]
) -> dict[str, list[Reward]]:
    """By attempt."""
    worthwhile = sum(episode.steps for episode in episodes) // STEPS_WORTH_A_PROCESS
    if (processes := min(worthwhile, os.process_cpu_count() or 1)) < 2:
        return _rewards(run, episodes, hints)
    # Unlike multiprocessing, it does not run the user's script again in each process.
    from joblib import Parallel, delayed  # type: ignore[import-untyped]

    shares = batched(episodes, ceil(len(episodes) / processes), strict=False)
    parts = Parallel(processes)(delayed(_rewards)(run, share, hints) for share in shares)
    return {attempt: rewards for part in parts for attempt, rewards in part.items()}


def _rewards(
    run: Path, episodes: Sequence[EpisodeRecord], hints: Mapping[str, Hints]
) -> dict[str, list[Reward]]:
    return {
        episode.attempt: shaped(
            parsed_steps(lines), hints.get(episode.task.casefold()) or hints.get(episode.template.casefold())
        )
        for episode, lines in step_lines(RunFolder(run), episodes)
    }

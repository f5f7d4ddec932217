"""What a run may change when it is resumed, and which of its episodes stand."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from agent.errors import SetupError
from agent.records.stored import EpisodeRecord
from harness.environment import Task

# How fast a run goes, where its parts are found, and which tasks it selects do not change a task's result.
_FREE = re.compile(
    r"""concurrency | cache | policy\..* | limits\.(run_\w+|errors_in_a_row)
    | browser\.(executable|headless|screenshots)
    | (models\.\w+|grader)\.(base_url|api_key_env|timeout|attempts|max_requests|price(\..*)?)
    | env\.(reset\..*|urls\..*|patience|headers_file|binary|file)
    | env\.(ids|numbering|sites|count|tasks|templates|instances)""",
    re.VERBOSE,
)


def merged_config(stored: dict[str, Any], wanted: dict[str, Any]) -> dict[str, Any]:
    """The config to save for a resumed run. Refuses one whose results would not be comparable."""
    merged = wanted | {"arms": stored["arms"] | wanted["arms"]}
    changes = [
        f"  {key}: was {was!r}, now {now!r}"
        for key, was, now in _differences(stored, merged)
        if not _FREE.fullmatch(key)
    ]
    if changes:
        raise SetupError(
            "This folder holds a run with other settings:\n" + "\n".join(changes) + "\n"
            "Resume it with the same ones, or give a new out=."
        )
    return merged


def _differences(was: Any, now: Any, key: str = "") -> Iterator[tuple[str, Any, Any]]:
    if isinstance(was, dict) and isinstance(now, dict):
        added = [] if key == "arms." else [name for name in now if name not in was]
        for name in [*was, *added]:
            yield from _differences(was.get(name), now.get(name), f"{key}{name}.")
    elif was != now:
        yield key.removesuffix("."), was, now


def standing(
    episodes: Sequence[EpisodeRecord], tasks: Sequence[Task], arms: Sequence[str], can_reset: bool
) -> list[EpisodeRecord]:
    """The episodes that are not played again: all but those that ended in an error.

    One that lacks only its grader's verdict stands too, since `harness.rescore` completes it.
    """
    digests = {task.id: task.digest for task in tasks}
    if edited := sorted(
        {each.task for each in episodes if digests.get(each.task, each.digest) != each.digest}
    ):
        raise SetupError(
            f"These tasks were edited after this run played them: {', '.join(edited)}. Give a new out=."
        )
    played = {(episode.arm, episode.task) for episode in episodes}
    unplayed = any((arm, task.id) not in played for arm in arms for task in tasks)
    # A writer that always fails would use up every reset made by hand, so it waits until the rest are done.
    deferred = {task.id for task in tasks if task.access == "write"} if unplayed and not can_reset else set()
    return [episode for episode in episodes if not episode.error or episode.score or episode.task in deferred]

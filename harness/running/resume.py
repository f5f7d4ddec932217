"""What a run may change when it is resumed, and which of its episodes stand."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from agent.errors import SetupError
from agent.records.stored import EpisodeRecord
from harness.environment import Task

# How fast a run goes, where its parts are found, and which tasks it selects do not change a task's result.
_FREE = re.compile(
    r"""concurrency | policy\..* | browser\.(executable|headless|screenshots)
    | (models\.\w+|grader)\.(base_url|api_key_env|timeout|attempts|max_requests)
    | env\.(reset\..*|urls\..*|patience|ids|sites|count|tasks|templates|instances|binary)""",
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


def standing(episodes: Sequence[EpisodeRecord], tasks: Sequence[Task]) -> list[EpisodeRecord]:
    """Episodes that ended in an error are played again, unless that would need the sites to be reset.

    One that only lacks its grader's verdict stands too: `harness.rescore` completes it.
    """
    sites_change = any(task.access == "write" for task in tasks)
    return [episode for episode in episodes if not episode.error or episode.score or sites_change]

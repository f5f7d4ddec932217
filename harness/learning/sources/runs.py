"""Trajectories from the folder of a run or an exploration."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from agent.actions import parse_action
from agent.errors import ActionError, SetupError
from agent.experience import Move, Trajectory
from agent.records.stored import EpisodeRecord, PageRecord
from harness.running.attempts import stored_pages
from harness.running.store import Manifest, RunFolder

EXPLORE = "explore"
"""The arm of every exploration."""


def is_for_testing(labels: Mapping[str, str]) -> bool:
    return labels.get("split", "train") != "train"


def source_name(manifest: Manifest) -> str:
    return f"{'exploration' if EXPLORE in manifest.models else 'runs'} of {manifest.env}"


def read_run(folder: RunFolder, skipped: Counter[str]) -> Iterator[Trajectory]:
    return chain.from_iterable(recall(folder, learnable(folder, folder.episodes(), skipped), skipped))


def learnable(
    folder: RunFolder, played: Sequence[EpisodeRecord], skipped: Counter[str]
) -> list[EpisodeRecord]:
    manifest = folder.manifest()
    target = folder.config().get("env", {}).get("_target_", "")
    if target.endswith(".WebArenaLite") and EXPLORE not in manifest.models:
        raise SetupError(
            f"{folder.path} is a run of {manifest.env}, whose tasks are all for testing. "
            f"Learn from `python -m harness.explore +env={manifest.env}`, which never sees their goals."
        )
    episodes = [episode for episode in played if not episode.error]
    allowed = [episode for episode in episodes if not is_for_testing(episode.labels)]
    if episodes and not allowed:
        raise SetupError(f"{folder.path} has only validation or test tasks. Run it with env.split=train.")
    skipped["episodes of validation or test tasks"] += len(episodes) - len(allowed)
    return allowed


def recall(
    folder: RunFolder, episodes: Sequence[EpisodeRecord], skipped: Counter[str]
) -> Iterator[list[Trajectory]]:
    """For each episode, its ways from the start page to an end. An exploration's share their first moves."""
    with stored_pages(folder) as pages_of:
        for episode in episodes:
            if records := pages_of(episode):
                yield list(_ways(episode, records, skipped))


def _ways(
    episode: EpisodeRecord, records: Sequence[PageRecord], skipped: Counter[str]
) -> Iterator[Trajectory]:
    pages = {record.number: record.page.restored() for record in records if record.page}
    parents = {record.parent for record in records}
    ways: dict[int, tuple[Move, ...]] = {records[0].number: ()}
    for record in records[1:]:
        if record.parent not in ways or record.parent is None:
            continue
        try:
            action = parse_action(record.action or "")
        except ActionError:
            skipped["actions that redaction made unreadable"] += 1
            continue
        move = Move(pages[record.parent], action, pages.get(record.number), blocked=record.blocked)
        ways[record.number] = (*ways[record.parent], move)
        if record.number not in parents:
            success = record.solved if episode.arm == EXPLORE else episode.verdict
            task = episode.task.rpartition("#")[0] if episode.arm == EXPLORE else episode.task
            yield Trajectory(episode.site, task, episode.goal, ways[record.number], success)

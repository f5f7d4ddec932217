"""Each episode's steps, packed so that the viewer unpacks only the one that it shows.

A pack is JSON Lines, gzipped, in Base64: first the episode, then its lines of the steps file as they are.
"""

import json
import os
from base64 import b64encode
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from itertools import accumulate
from pathlib import Path
from urllib.parse import quote

from isal import igzip

from agent.records.stored import EpisodeRecord
from harness.reporting.figures.accounts import known
from harness.reporting.figures.run import Run
from harness.reporting.figures.study import Arm, Study
from harness.running.attempts import parsed_steps, step_lines

FOLDER = "report_traces"
EMBEDDED_STEP_BYTES = 40_000_000
EMBEDDED_SCREENSHOT_BYTES = 12_000_000
_PACKERS = 2


def key_of(arm: Arm, episode: EpisodeRecord) -> str:
    return sha256(f"{arm.label} {episode.attempt}".encode()).hexdigest()[:16]


def pack_traces(study: Study, folder: Path) -> dict[str, str]:
    """Gives a small study's packs by key, to go in the page. A large one's go in files beside it."""
    runs = list(study.runs.values())
    beside = folder / FOLDER
    stale = set(beside.glob("*.js"))
    embedded = {}
    if _within(EMBEDDED_STEP_BYTES, (run.steps_file for run in runs if run.steps_file.exists())):
        screenshots = (file for run in runs for file in run.folder.path.glob("files/*/*.jpg"))
        texts = _texts(study, folder, _within(EMBEDDED_SCREENSHOT_BYTES, screenshots))
        embedded = {key: _packed(text).decode() for key, text in texts}
    else:
        beside.mkdir(exist_ok=True)
        # Compressing and writing let other threads run, and are most of the work.
        with ThreadPoolExecutor(_PACKERS) as packers:
            texts = _texts(study, folder, with_screenshots=False)
            stale -= set(packers.map(lambda each: _write(beside, *each), texts, buffersize=2 * _PACKERS))
    for file in stale:
        file.unlink(missing_ok=True)
    return embedded


def _packed(text: bytes) -> bytes:
    return b64encode(igzip.compress(text, 1, mtime=0))


def _write(folder: Path, key: str, text: bytes) -> Path:
    # A script, because a page opened from a file may run its neighbours but not read them.
    file = folder / f"{key}.js"
    file.write_bytes(b'receiveTrace("%s", "%s");\n' % (key.encode(), _packed(text)))
    return file


def _within(limit: int, files: Iterator[Path]) -> bool:
    return all(total <= limit for total in accumulate(file.stat().st_size for file in files))


def _texts(study: Study, folder: Path, with_screenshots: bool) -> Iterator[tuple[str, bytes]]:
    for run in study.runs.values():
        arms = {arm.name: arm for arm in study.arms if arm.run is run}
        way_to_run = quote(Path(os.path.relpath(run.folder.path.resolve(), folder.resolve())).as_posix())
        for episode, lines in step_lines(run.folder, run.episodes):
            account = run.accounts.attempts[episode.attempt]
            head = {
                "episode": episode.model_dump(mode="json"),
                "usage": dict(account.usage),
                "seconds": {
                    role: {step: known(wait) for step, wait in steps.items()}
                    for role, steps in account.seconds.items()
                },
                "rewards": run.rewards[episode.attempt],
                "folder": way_to_run,
                "screenshots": _screenshots(run, episode, lines) if with_screenshots else None,
            }
            yield key_of(arms[episode.arm], episode), b"".join([json.dumps(head).encode(), b"\n", *lines])


def _screenshots(run: Run, episode: EpisodeRecord, lines: Sequence[bytes]) -> dict[str, str]:
    root = run.folder.path.resolve()
    names = filter(None, [episode.screenshot, *(step.screenshot for step in parsed_steps(lines))])
    files = {name: (root / name).resolve() for name in names}
    return {
        name: f"data:image/jpeg;base64,{b64encode(file.read_bytes()).decode()}"
        for name, file in files.items()
        if file.is_relative_to(root) and file.is_file()
    }

"""Finished attempts' steps and pages. Their files can run to gigabytes, so no more is parsed than needed."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from pydantic import ValidationError

from agent.errors import SetupError
from agent.records.stored import EpisodeRecord, PageRecord, StepRecord, Stored
from harness.running.store import FILES, RunFolder, is_json

# Inside a JSON string a quote is escaped, so no text can pass for this key.
_ATTEMPT = re.compile(rb'"attempt": ?"([^"]*)"')
_READ_BUFFER = 1 << 20


def step_lines(
    folder: RunFolder, episodes: Sequence[EpisodeRecord]
) -> Iterator[tuple[EpisodeRecord, list[bytes]]]:
    """Each episode with its lines, unparsed. Only episodes that were in flight together are held together."""
    waiting = {episode.attempt.encode(): episode for episode in episodes}
    gathered: defaultdict[bytes, list[bytes]] = defaultdict(list)
    if waiting and folder.file(StepRecord).exists():
        for attempt, _, line in _lines(folder, StepRecord):
            if attempt in waiting:
                gathered[attempt].append(line)
                if len(gathered[attempt]) >= waiting[attempt].steps:
                    yield waiting.pop(attempt), gathered.pop(attempt)
                    if not waiting:
                        return
    for attempt, episode in waiting.items():
        yield episode, gathered[attempt]


def parsed_steps(lines: Sequence[bytes]) -> list[StepRecord]:
    return [_parsed(StepRecord, _without_prompts(line)) for line in lines]


@contextmanager
def stored_pages(folder: RunFolder) -> Iterator[Callable[[EpisodeRecord], list[PageRecord]]]:
    """Gives the function that reads one episode's."""
    if not (file := folder.file(PageRecord)).exists():
        raise SetupError(f"{file} is missing, and the pages of the run's steps with it.")
    places = defaultdict(list)
    for attempt, place, _ in _lines(folder, PageRecord):
        places[attempt].append(place)
    with file.open("rb") as pages:

        def record_at(place: int) -> PageRecord:
            pages.seek(place)
            return _parsed(PageRecord, pages.readline())

        yield lambda episode: list(map(record_at, places[episode.attempt.encode()]))


def _lines(folder: RunFolder, kind: type[Stored]) -> Iterator[tuple[bytes, int, bytes]]:
    """Each with its attempt and its place. As `RunFolder.read` does, passes over a torn last line."""
    place = 0
    with folder.file(kind).open("rb", buffering=_READ_BUFFER) as lines:
        for number, line in enumerate(lines, start=1):
            if not (line.endswith(b"\n") or is_json(line)):
                return
            if found := _ATTEMPT.search(line):
                yield found[1], place, line
            elif line.strip() and any(map(bytes.strip, lines)):
                raise SetupError(f"Line {number} of {lines.name} is damaged. Mend or delete it.")
            place += len(line)


def _without_prompts(line: bytes) -> bytes:
    """They come last, and are most of a step's bytes."""
    start = line.find(b'"prompts":')
    return line if start < 0 else line[:start] + b'"prompts":[]}'


def _parsed[S: Stored](kind: type[S], line: bytes) -> S:
    try:
        return kind.model_validate_json(line)
    except ValidationError:
        attempt = _ATTEMPT.findall(line)[0].decode()
        raise SetupError(
            f"A line of the attempt {attempt} in {FILES[kind]} is damaged. Mend or delete it."
        ) from None

"""A run's folder: its config, and append-only files of records."""

import json
import mmap
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout
from pydantic import ValidationError

from agent.errors import SetupError
from agent.files import write_whole
from agent.records import FORMAT_VERSION, Record
from agent.records.stored import EpisodeRecord, PageRecord, SpanRecord, StepRecord, Stored
from agent.records.versions import require_known_format
from harness.nested import map_text

FILES: dict[type[Stored], str] = {
    EpisodeRecord: "episodes.jsonl",
    StepRecord: "steps.jsonl",
    SpanRecord: "spans.jsonl",
    PageRecord: "pages.jsonl",
}
_OUR_KEYS = {"arm", "task", "attempt", "screenshot", "digest", "stop_reason", "error_cause"}
"""Never redacted, since an id looks like a token and a short secret could be part of a word."""


class Manifest(Record):
    """What a run was made with, beyond its config."""

    format: int = FORMAT_VERSION
    env: str
    models: dict[str, dict[str, str]]
    """By arm and role, as each server names them."""
    versions: dict[str, str]

    def require_models(self, names: Mapping[str, str], remedy: str) -> None:
        """`names` has each role's model as its server now names it."""
        for role, name in (pair for roles in self.models.values() for pair in roles.items()):
            if names.get(role, name) != name:
                raise SetupError(
                    f"This run's {role} was {name}, but its server now has {names[role]}. {remedy}"
                )


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path / ".lock", blocking=False)

    @property
    def started(self) -> bool:
        return (self.path / "run.json").exists()

    def manifest(self) -> Manifest:
        if not self.started:
            raise SetupError(f"{self.path} is not a run's folder: it has no run.json.")
        try:
            text = (self.path / "run.json").read_text("utf-8-sig")
            require_known_format(text, self.path)
            return Manifest.model_validate_json(text)
        except ValueError:
            raise SetupError(f"{self.path} has a run.json that is damaged, or is not Forelook's.") from None

    def config(self) -> dict[str, Any]:
        file = self.path / "config.yaml"
        with suppress(yaml.YAMLError):
            config = yaml.safe_load(file.read_bytes())
            if isinstance(config, dict) and isinstance(config.get("arms"), dict):
                return config
        raise SetupError(f"{file} is damaged. Restore it, or delete it to resume without its checks.")

    def file(self, kind: type[Stored]) -> Path:
        return self.path / FILES[kind]

    def read[S: Stored](self, kind: type[S]) -> Iterator[S]:
        """Passes over a last line that is cut short: it is being written, or was torn by a crash."""
        file = self.file(kind)
        if not file.exists():
            return
        with file.open("rb") as lines:
            for number, line in enumerate(lines, start=1):
                try:
                    if line.strip():
                        yield kind.model_validate_json(line)
                except ValidationError:
                    if not is_json(line) and not (line.endswith(b"\n") and any(map(bytes.strip, lines))):
                        return
                    raise SetupError(f"Line {number} of {file} is damaged. Mend or delete it.") from None

    def episodes(self) -> list[EpisodeRecord]:
        return latest(self.read(EpisodeRecord))

    def describe(self, config: dict[str, Any], manifest: Manifest) -> None:
        # First, since it marks the folder as a run's, which the next command may go on with.
        write_whole(self.path / "run.json", manifest.model_dump_json(indent=2))
        write_whole(self.path / "config.yaml", yaml.safe_dump(config, sort_keys=False, allow_unicode=True))
        names = os.open(self.path, os.O_RDONLY)
        try:
            os.fsync(names)
        finally:
            os.close(names)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Words a failure to write, such as a full disk, for the user."""
        try:
            yield
        except OSError as error:
            raise SetupError(
                f"Cannot write to {error.filename or self.path}: {error.strerror or error}. "
                "Put that right, then run the same command again. Finished episodes are kept."
            ) from error

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps other writers out. The system lets go when the process ends, however it does."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = self._lock.acquire()
        except Timeout:
            raise SetupError(
                f"Another process is writing {self.path}. Wait for it, or use another out=."
            ) from None
        with lock:
            yield

    @contextmanager
    def appending(self, redact: Callable[[str], str] | None = None) -> Iterator[Callable[[Stored], None]]:
        """Holds the folder, and gives the function that stores a record."""
        with self.held(), ExitStack() as stack:
            files = {kind: stack.enter_context(FileIO(self.file(kind), "a+")) for kind in FILES}
            for file in files.values():
                _mend_last_line(file)
            yield _Appender(files, redact)


def latest(attempts: Iterable[EpisodeRecord]) -> list[EpisodeRecord]:
    """Of each arm at each task."""
    return list({(episode.arm, episode.task): episode for episode in attempts}.values())


class _Appender:
    def __init__(self, files: dict[type[Stored], FileIO], redact: Callable[[str], str] | None) -> None:
        self._files = files
        self._redact = redact
        self._failure: OSError | None = None

    def __call__(self, record: Stored) -> None:
        """Nothing is stored after a failure: it would bury a torn line, or stand without its steps."""
        if self._failure:
            raise self._failure
        try:
            self._store(record)
        except OSError as error:
            self._failure = error
            raise

    def _store(self, record: Stored) -> None:
        data = record.model_dump(mode="json")
        if self._redact:
            keys = ["error"] if isinstance(record, SpanRecord) else data.keys() - _OUR_KEYS
            data |= {key: map_text(data[key], self._redact) for key in keys}
        line = json.dumps(data, ensure_ascii=False).encode(errors="replace") + b"\n"
        file, finishes = self._files[type(record)], isinstance(record, EpisodeRecord)
        if finishes:
            # Even a power cut must not leave an episode without its steps and costs.
            for kind in (StepRecord, SpanRecord, PageRecord):
                os.fsync(self._files[kind].fileno())
        while line:
            line = line[os.write(file.fileno(), line) :]
        if finishes:
            os.fsync(file.fileno())


def is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True


def _mend_last_line(file: FileIO) -> None:
    """Drops it if it is torn. If it is whole but has no end, as some editors save it, ends it."""
    size = os.fstat(file.fileno()).st_size
    if not size:
        return
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = size
        while start and not content[start:].strip():
            start = content.rfind(b"\n", 0, start - 1) + 1
        last = content[start:]
    if not is_json(last):
        file.truncate(start)
    elif not last.endswith(b"\n"):
        file.write(b"\n")

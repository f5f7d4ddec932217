"""A run's folder: its config, and append-only files of records."""

import json
import mmap
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import yaml
from filelock import FileLock, Timeout
from pydantic import ValidationError

from agent.errors import SetupError
from agent.records import FORMAT_VERSION, Record
from agent.records.stored import EpisodeRecord, SpanRecord, StepRecord, Stored

S = TypeVar("S", bound=Stored)
_FILES: dict[type[Stored], str] = {
    EpisodeRecord: "episodes.jsonl",
    StepRecord: "steps.jsonl",
    SpanRecord: "spans.jsonl",
}
_KEYS = {"arm", "task", "attempt", "screenshot"}


class Manifest(Record):
    """What a run was made with, beyond its config."""

    format: int = FORMAT_VERSION
    env: str
    models: dict[str, dict[str, str]]
    """By arm and role, as each server names them."""
    versions: dict[str, str]


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def started(self) -> bool:
        return (self.path / "run.json").exists()

    def manifest(self) -> Manifest:
        if not self.started:
            raise SetupError(f"{self.path} is not a run's folder: it has no run.json.")
        stored = json.loads((self.path / "run.json").read_bytes())
        if stored["format"] > FORMAT_VERSION:
            raise SetupError(f"{self.path} was written by a newer Forelook. Upgrade to read it.")
        return Manifest.model_validate(stored)

    def config(self) -> dict[str, Any]:
        config: dict[str, Any] = yaml.safe_load((self.path / "config.yaml").read_bytes())
        return config

    def read(self, kind: type[S]) -> Iterator[S]:
        """A last line with no end is still being written, or was torn by a crash, and is passed over."""
        file = self.path / _FILES[kind]
        if not file.exists():
            return
        with file.open("rb") as lines:
            for number, line in enumerate(lines, start=1):
                if line.endswith(b"\n") and line.strip():
                    try:
                        yield kind.model_validate_json(line)
                    except ValidationError:
                        raise SetupError(f"Line {number} of {file} is damaged. Mend or delete it.") from None

    def episodes(self) -> list[EpisodeRecord]:
        """The latest attempt of each arm at each task."""
        return list({(episode.arm, episode.task): episode for episode in self.read(EpisodeRecord)}.values())

    def replace(self, name: str, text: str) -> None:
        """Write a whole file, so that a reader or a crash finds the old one or the new one."""
        draft = self.path / f".{name}.{os.getpid()}"
        draft.write_text(text, encoding="utf-8")
        draft.replace(self.path / name)

    def describe(self, config: dict[str, Any], manifest: Manifest) -> None:
        self.replace("config.yaml", yaml.safe_dump(config, sort_keys=False, allow_unicode=True))
        self.replace("run.json", manifest.model_dump_json(indent=2))

    @contextmanager
    def appending(self, redact: Callable[[str], str] | None = None) -> Iterator[Callable[[Stored], None]]:
        """Holds the folder against other processes, and gives the function that stores a record."""
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(self.path / ".lock", blocking=False))
            except Timeout:
                raise SetupError(
                    f"Another process is writing {self.path}. Wait for it, or use another out=."
                ) from None
            files = {
                kind: stack.enter_context((self.path / name).open("a+b")) for kind, name in _FILES.items()
            }
            for file in files.values():
                _drop_torn_line(file.fileno())

            def append(record: Stored) -> None:
                data = record.model_dump(mode="json")
                if redact:
                    data |= {key: map_text(value, redact) for key, value in data.items() if key not in _KEYS}
                file = files[type(record)]
                file.write(json.dumps(data, ensure_ascii=False).encode(errors="replace") + b"\n")
                file.flush()

            yield append


def map_text(data: Any, change: Callable[[str], str]) -> Any:
    """JSON-like data with `change` applied to every string value in it."""
    if isinstance(data, dict):
        return {key: map_text(value, change) for key, value in data.items()}
    if isinstance(data, list):
        return [map_text(value, change) for value in data]
    return change(data) if isinstance(data, str) else data


def _drop_torn_line(descriptor: int) -> None:
    if os.fstat(descriptor).st_size:
        with mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ) as content:
            whole = content.rfind(b"\n") + 1
        os.ftruncate(descriptor, whole)

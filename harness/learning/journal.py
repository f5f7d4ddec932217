"""Results that cost time or money, kept on disk as they come, so that an interrupted command goes on."""

import json
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from zlib import crc32

from agent.records import Record


class Journal[R: Record]:
    def __init__(self, file: Path, kind: type[R]) -> None:
        self._file = file
        self.by_key: dict[str, R] = {}
        file.parent.mkdir(parents=True, exist_ok=True)
        for line in file.read_bytes().splitlines() if file.exists() else ():
            with suppress(ValueError):  # Torn by a crash.
                key, record = json.loads(line)
                self.by_key[key] = kind.model_validate(record)

    def add(self, key: str, record: R) -> None:
        self.by_key[key] = record
        with self._file.open("a", encoding="utf-8") as lines:
            lines.write("\n" + json.dumps([key, record.model_dump()]))


def code_digest(*modules: str) -> int:
    """Of modules or whole packages, for a journal's name: what other code worked out may no longer hold."""
    sources = [Path(import_module(name).__file__ or "") for name in modules]
    groups = (sorted(each.parent.rglob("*.py")) if each.stem == "__init__" else [each] for each in sources)
    return crc32(b"".join(file.read_bytes() for group in groups for file in group if file.is_file()))

"""Results that cost time or money, kept on disk as they come, so that an interrupted command goes on."""

import json
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from zlib import crc32

from agent.places import located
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


def digest_of(*parts: object) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()[:16]


def versions_of(settings: Any, key: str = "") -> Iterator[object]:
    """Of the weights, templates and classes named here, so that new ones do not inherit old results."""
    if isinstance(settings, dict):
        for name, value in settings.items():
            yield from versions_of(value, name)
    elif key == "_target_":
        module = resolve_name(settings).__module__
        # Our rankers have their judges in other files, and share their wording with the policy.
        yield code_digest(
            "agent.page", "agent.prompts", "rankers" if module.startswith("rankers.") else module
        )
    elif settings and isinstance(settings, str) and key.endswith(("name", "adapter", "file")):
        if (path := located(settings)).is_dir():
            files = (file for file in sorted(path.iterdir()) if file.is_file())
            yield [(file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        elif path.is_file():
            yield crc32(path.read_bytes())


def code_digest(*modules: str) -> int:
    """Of modules or whole packages, for a journal's name: what other code worked out may no longer hold."""
    sources = [Path(import_module(name).__file__ or "") for name in modules]
    groups = (sorted(each.parent.rglob("*.py")) if each.stem == "__init__" else [each] for each in sources)
    return crc32(b"".join(file.read_bytes() for group in groups for file in group if file.is_file()))

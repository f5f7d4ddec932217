"""Rows from a JSON Lines file of any size, and putting them in order without holding them."""

import gzip
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from agent.errors import SetupError


def objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object. A data set exported with its pictures has that under `json`."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(file, start=1):
                if not line.isspace():
                    yield number, _object(line, f"{path}, line {number}")
    except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
        raise SetupError(
            f"{path} cannot be read ({error}). Give a whole .jsonl or .jsonl.gz file, in UTF-8."
        ) from None


def _object(line: str, where: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except ValueError, RecursionError:
        row = None
    if not isinstance(row, dict):
        raise SetupError(f"{where} is not a JSON object. The file must have one whole step on each line.")
    return inner if isinstance(inner := row.get("json"), dict) else row


def rows[M: BaseModel](path: Path, kind: type[M]) -> Iterator[M]:
    for number, row in objects(path):
        yield checked(kind, row, f"{path}, line {number}", "Mend or remove that line.")


def checked[M: BaseModel](kind: type[M], row: dict[str, Any], where: str, remedy: str) -> M:
    try:
        return kind.model_validate(row)
    except ValidationError as error:
        problem = error.errors()[0]
        column = ".".join(map(str, problem["loc"]))
        raise SetupError(f"{where}: {column}: {problem['msg']}. {remedy}") from None


def grouped(keyed: Iterable[tuple[Any, Any]]) -> Iterator[list[Any]]:
    """The values for each key, in the order of the keys. Both are JSON, and wait in a temporary file."""
    # SQLite puts a database with no name on disk, and deletes it however the process ends.
    with closing(sqlite3.connect("")) as spool:
        try:
            spool.execute("CREATE TABLE spool (key TEXT, value BLOB)")
            spool.executemany(
                "INSERT INTO spool VALUES (?, ?)",
                ((json.dumps(key), zlib.compress(json.dumps(value).encode(), 1)) for key, value in keyed),
            )
            spool.execute("CREATE INDEX by_key ON spool (key)")
        except sqlite3.OperationalError as error:
            raise SetupError(f"Sorting the steps failed ({error}). Set TMPDIR to a disk with room.") from None
        for _, group in groupby(spool.execute("SELECT key, value FROM spool ORDER BY key"), itemgetter(0)):
            yield [json.loads(zlib.decompress(value)) for _, value in group]

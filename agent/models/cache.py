"""Model replies kept on disk, so that a run can be repeated without paying again."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import to_json

from agent.errors import SetupError
from agent.files import write_whole
from agent.models.messages import Completion
from agent.records import Record, Span


class CachedReply(Record):
    completion: Completion
    """All the samples of one request, which is why they cannot collapse into one."""
    calls: Sequence[Span]
    """What the reply first cost."""


class ReplyCache:
    """One JSON file for each reply, named by a hash of the model and the whole request, seed included."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.expanduser()

    def get(self, asked: object) -> CachedReply | None:
        try:
            return CachedReply.model_validate_json(self._path(asked).read_bytes())
        except OSError, ValidationError:
            return None

    def put(self, asked: object, reply: CachedReply) -> None:
        try:
            write_whole(self._path(asked), to_json(reply).decode())
        except OSError as error:
            raise SetupError(f"Cannot write to the cache in {self._folder}: {error.strerror}.") from None

    def _path(self, asked: object) -> Path:
        key = sha256(to_json(asked)).hexdigest()
        return self._folder / key[:2] / f"{key[2:]}.json"

"""Reads the file of cookies and local storage that a task starts from."""

from pathlib import Path

from pydantic import BaseModel, JsonValue, ValidationError

from agent.errors import SetupError
from harness.envs.tasks.spec import TaskSpec

REMEDY = "`playwright open --save-storage=FILE URL` saves one after you sign in."


class _Entry(BaseModel, extra="allow"):
    name: str
    value: str


class _Origin(BaseModel, extra="allow"):
    origin: str
    localStorage: list[_Entry] = []


class _State(BaseModel, extra="forbid"):
    cookies: list[_Entry] = []
    origins: list[_Origin] = []


def read_storage_state(spec: TaskSpec, task_file: Path) -> dict[str, JsonValue]:
    given, subject = Path(spec.storage_state).expanduser(), f"task {spec.task_id}: storage_state"
    # WebArena's files give paths from the working folder.
    places = dict.fromkeys([(task_file.expanduser().parent / given).resolve(), given.resolve()])
    path = next((place for place in places if place.is_file()), None)
    if path is None:
        raise SetupError(f"{subject}: there is no file {' or '.join(map(str, places))}. {REMEDY}")
    try:
        return _State.model_validate_json(path.read_text("utf-8-sig")).model_dump()
    except (OSError, UnicodeDecodeError, ValidationError):
        # Not chained, because the cause quotes the cookies.
        raise SetupError(
            f"{subject}: {path} cannot be read as a Playwright storage state. {REMEDY}"
        ) from None

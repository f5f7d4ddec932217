"""Reads the file of cookies and local storage that an episode starts from."""

from pathlib import Path

from pydantic import BaseModel, JsonValue, ValidationError

from agent.errors import SetupError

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


def read_storage_state(subject: str, *places: Path) -> dict[str, JsonValue]:
    """From the first of the places that is a file."""
    resolved = dict.fromkeys(place.expanduser().resolve() for place in places)
    if (path := next(filter(Path.is_file, resolved), None)) is None:
        raise SetupError(f"{subject}: there is no file {' or '.join(map(str, resolved))}. {REMEDY}")
    try:
        return _State.model_validate_json(path.read_text("utf-8-sig")).model_dump()
    except OSError, UnicodeDecodeError, ValidationError:
        # Not chained, because the cause quotes the cookies.
        raise SetupError(
            f"{subject}: {path} cannot be read as a Playwright storage state. {REMEDY}"
        ) from None

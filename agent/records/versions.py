"""Everything that is stored names its format, so that a later release can migrate it."""

from pathlib import Path

from agent.errors import SetupError
from agent.records import FORMAT_VERSION, Record


class _Versioned(Record):
    format: int


def require_known_format(heading: str, place: Path) -> None:
    """`heading` is JSON. Raises ValueError if it names no format."""
    if _Versioned.model_validate_json(heading).format > FORMAT_VERSION:
        raise SetupError(f"{place} was written by a newer Forelook. Upgrade to read it.")

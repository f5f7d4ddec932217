"""Where a setting's file or folder is."""

from importlib.util import find_spec
from pathlib import Path

from agent.errors import SetupError

_IN_A_PACKAGE = "pkg:"


def located(place: str | Path) -> Path:
    """`pkg:agent/trained` is in the installed package `agent`, and so means the same on every machine."""
    if not str(place).startswith(_IN_A_PACKAGE):
        return Path(place).expanduser()
    package, *rest = Path(str(place).removeprefix(_IN_A_PACKAGE).lstrip("/\\")).parts or [""]
    found = find_spec(package) if package.isidentifier() else None
    if not (found and found.submodule_search_locations):
        raise SetupError(f"{place} is not in an installed package.")
    return Path(next(iter(found.submodule_search_locations)), *rest)

"""The browser, environments, scoring, scheduling, records and commands."""

from importlib.util import find_spec
from pathlib import Path

# Python puts the current folder first on its path, and WebArena's checkout has an `agent` package too.
for _package in ("agent", "world_model", "rankers"):
    _spec = find_spec(_package)
    if (
        _spec
        and _spec.origin
        and Path(_spec.origin).resolve().parents[1] != Path(__file__).resolve().parents[1]
    ):
        raise SystemExit(
            f"Error: {_spec.origin} shadows Forelook's own `{_package}` package. "
            "Run the command from another folder, or as `python -P -m ...`."
        )

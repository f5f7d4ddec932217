"""The config groups and their choices. Imports nothing heavy, so that `--help` is instant."""

from collections.abc import Sequence
from pathlib import Path

SHIPPED = Path(__file__).parents[2] / "configs"
GROUPS = ("env", "models", "arms")


def choices(group: str, user_folders: Sequence[Path] = ()) -> list[str]:
    return sorted(
        {file.stem for folder in (SHIPPED, *user_folders) for file in (folder / group).glob("*.yaml")}
    )

"""Finding Gitea, and the environment that it and Git run in."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from agent.errors import SetupError

TESTED_VERSION = "1.25"
REMEDY = "Run `python -m harness.envs.gitea.install`, put `gitea` on PATH, or set env.binary=/path/to/gitea."


def find_gitea(configured: Path | None = None) -> Path:
    """The configured binary, else the one on PATH, else the one beside the interpreter."""
    if os.name != "posix":
        raise SetupError("The Gitea environment needs Linux or macOS. On Windows, run it under WSL.")
    if configured is not None:
        found = shutil.which(configured.expanduser())
        if found is None:
            raise SetupError(f"env.binary={configured} is not a program that can be run. {REMEDY}")
    else:
        found = shutil.which("gitea") or shutil.which("gitea", path=Path(sys.executable).parent)
        if found is None:
            raise SetupError(f"Gitea is not installed. {REMEDY}")
    binary = Path(found).resolve()
    if shutil.which("git", path=_search_path(binary)) is None:
        raise SetupError("Gitea needs Git. Install it, and put `git` on PATH.")
    return binary


def gitea_version(binary: Path) -> str:
    try:
        banner = subprocess.run([binary, "--version"], capture_output=True, text=True, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SetupError(f"{binary} could not be run: {error}. {REMEDY}") from error
    version = re.match(r"gitea version (\S+)", banner, re.IGNORECASE)
    if version is None or "sqlite" not in banner:
        raise SetupError(f"{binary} is not a Gitea built with SQLite. {REMEDY}")
    return version[1]


def isolated_environment(binary: Path, home: Path) -> dict[str, str]:
    """Nothing of the user's: no Git configuration, no proxy and no GITEA_ variable."""
    return {
        "PATH": _search_path(binary),
        "HOME": str(home),
        "USER": "forelook",
        "TZ": "UTC",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GITEA_WORK_DIR": str(home),
    }


def _search_path(binary: Path) -> str:
    """conda-forge installs Git beside Gitea."""
    return os.pathsep.join([str(binary.parent), os.environ.get("PATH", os.defpath)])

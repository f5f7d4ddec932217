"""`python -m harness.envs.gitea.install` makes Gitea available, from conda-forge if it is missing."""

import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from agent.errors import SetupError
from harness.envs.gitea.server.binary import TESTED_VERSION, find_gitea, gitea_version
from harness.terminal import exit_after

INSTALLERS = ("micromamba", "mamba", "conda")
BY_HAND = (
    f"Download Gitea {TESTED_VERSION} as https://docs.gitea.com/installation/install-from-binary describes, "
    "and put it on PATH as `gitea`."
)


def install() -> Path:
    with suppress(SetupError):
        return find_gitea()
    installer = next(filter(None, map(shutil.which, INSTALLERS)), None)
    if installer is None:
        raise SetupError(
            f"Installing Gitea needs one of {', '.join(INSTALLERS)}, and none is on PATH. {BY_HAND}"
        )
    if sys.prefix == sys.base_prefix:
        raise SetupError(
            "Gitea is linked into a virtual environment. Run `make setup`, and use .venv/bin/python."
        )
    prefix = user_cache_path("forelook") / "gitea" / f"conda-{TESTED_VERSION}"
    complete = prefix / "complete"
    if not complete.exists():
        shutil.rmtree(prefix, ignore_errors=True)
        command = [installer, "create", "--yes", "--quiet", "--prefix", str(prefix), "--override-channels"]
        if subprocess.run(
            [*command, "--channel", "conda-forge", f"gitea={TESTED_VERSION}", "git"]
        ).returncode:
            raise SetupError(f"{installer} could not install Gitea; its messages are above. {BY_HAND}")
        complete.touch()
    link = Path(sys.executable).with_name("gitea")
    link.unlink(missing_ok=True)
    link.symlink_to(prefix / "bin" / "gitea")
    return find_gitea()


def main() -> None:
    binary = install()
    print(f"Gitea {gitea_version(binary)} is at {binary}")


if __name__ == "__main__":
    exit_after(main)

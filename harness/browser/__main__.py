"""`python -m harness.browser` finds a Chromium that starts, or installs one."""

import asyncio
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator

from playwright.async_api import async_playwright

from agent.errors import SetupError
from harness.browser.chromium import find_chromium, launch
from harness.browser.settings import BrowserSettings

_PLAYWRIGHT = (sys.executable, "-m", "playwright")
_PACKAGE_MANAGERS = {
    "apt-get": (
        ("update",),
        ("install", "--yes", "--no-install-recommends", "chromium"),
        ("install", "--yes", "--no-install-recommends", "chromium-headless-shell"),
    ),
    "dnf": (("install", "--assumeyes", "chromium"),),
    "pacman": (("--sync", "--noconfirm", "chromium"),),
}


async def _start_once() -> str:
    async with async_playwright() as playwright:
        chromium = await launch(playwright, BrowserSettings())
        await chromium.close()
        return f"Chromium {chromium.version} at {find_chromium(playwright)}"


def _installers() -> Iterator[list[tuple[str, ...]]]:
    # A package brings the system libraries that Playwright's download lacks.
    if sys.platform == "linux" and os.geteuid() == 0:
        for manager in filter(shutil.which, _PACKAGE_MANAGERS):
            yield [(manager, *arguments) for arguments in _PACKAGE_MANAGERS[manager]]
    yield [(*_PLAYWRIGHT, "install", "--no-shell", "chromium")]


def main() -> None:
    installers = _installers()
    while True:
        try:
            print(asyncio.run(_start_once()))
            return
        except SetupError as error:
            commands = next(installers, None)
            if commands is None:
                sys.exit(
                    f"{error}\nInstalling failed too. Install Chromium or Chrome as your system offers it."
                )
        for command in commands:
            print("Running", *command, flush=True)
            subprocess.run(command, check=False, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})


if __name__ == "__main__":
    main()

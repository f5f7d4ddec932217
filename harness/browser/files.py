"""Downloads and screenshots, kept in the run folder."""

import asyncio
import base64
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from playwright.async_api import CDPSession, Download, Error

_LONGEST_NAME = 60
_SCREENSHOT = {"format": "jpeg", "quality": 60, "optimizeForSpeed": True}


class Files:
    def __init__(self, conceal: Callable[[str], str]) -> None:
        self.folder: Path | None = None
        self._conceal = conceal
        self._screenshots = count()
        self._capturing: set[asyncio.Task[None]] = set()

    async def keep(self, download: Download) -> str:
        """Gives a note for the agent."""
        name = self._conceal(download.suggested_filename)
        try:
            if failure := await download.failure():
                return f"The download of {name} failed: {failure}."
            if self.folder:
                await download.save_as(_reserve(self.folder / "downloads", name))
        except Error, OSError:
            return f"The download of {name} could not be saved."
        return f"The file {name} was downloaded."

    def screenshot(self, devtools: CDPSession) -> str | None:
        """Starts one in the background, and gives its name in the folder."""
        if self.folder is None:
            return None
        name = f"{next(self._screenshots):03}.jpg"
        task = asyncio.create_task(_capture(devtools, self.folder / name))
        self._capturing.add(task)
        task.add_done_callback(self._capturing.discard)
        return name

    async def finish(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*self._capturing), seconds)


def _reserve(folder: Path, name: str) -> Path:
    """A new file in `folder`, whatever name the site chose."""
    folder.mkdir(parents=True, exist_ok=True)
    safe = re.sub(r"[^\w. ()-]", "_", name)[-_LONGEST_NAME:].strip(". ") or "download"
    paths = (folder / (f"{copy}-{safe}" if copy > 1 else safe) for copy in count(1))
    path = next(path for path in paths if not path.exists())
    path.touch()
    return path


async def _capture(devtools: CDPSession, path: Path) -> None:
    with suppress(
        Error, OSError
    ):  # The tab closed first, or the disk is full: neither should cost the episode.
        picture = await devtools.send("Page.captureScreenshot", _SCREENSHOT)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(base64.b64decode(picture["data"]))

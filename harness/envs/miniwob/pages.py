"""The `miniwob` package's pages, served on loopback."""

import asyncio
import errno
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from threading import Thread

from agent.errors import SetupError

# The URL is part of every prompt, so a run can only be repeated exactly on the same port.
USUAL_PORT = 8160


def html_folder() -> Path:
    # Importing the package would load gymnasium and selenium.
    spec = find_spec("miniwob")
    if spec is None or spec.origin is None:
        raise SetupError("MiniWoB++'s pages are not installed. Run: pip install miniwob==1.1.0")
    return Path(spec.origin).parent / "html"


def task_pages() -> list[str]:
    return sorted(page.stem for page in (html_folder() / "miniwob").glob("*.html"))


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def guess_type(self, path: str | PathLike[str]) -> str:
        # The pages are in UTF-8 and do not say so.
        kind = super().guess_type(path)
        return f"{kind}; charset=utf-8" if kind == "text/html" else kind

    def handle(self) -> None:
        with suppress(ConnectionError):  # The browser hangs up when an episode ends.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Keeps requests off the terminal."""


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # Every episode in flight opens several connections at once.

    def server_bind(self) -> None:
        try:
            super().server_bind()
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            self.server_address = (self.server_address[0], 0)
            super().server_bind()


@asynccontextmanager
async def serve_pages() -> AsyncIterator[str]:
    """Gives the URL of the folder that holds the task pages."""
    with _Server(("127.0.0.1", USUAL_PORT), partial(_Handler, directory=str(html_folder()))) as server:
        Thread(target=server.serve_forever, kwargs={"poll_interval": 0.1}, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/miniwob/"
        finally:
            await asyncio.to_thread(server.shutdown)

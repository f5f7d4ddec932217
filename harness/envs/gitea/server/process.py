"""One Gitea process on loopback, with a throwaway copy of some state."""

import asyncio
import hashlib
import secrets
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Any, Self

import httpx2

from agent.errors import SiteError
from agent.prompts import template
from harness.envs.gitea.server.binary import isolated_environment

CONFIG = Path(__file__).with_name("app.ini")
LAUNCHER = Path(__file__).with_name("launch.sh")
TIMEOUT_SECONDS = 120


class Server:
    """`async with Server(binary, state) as server` serves a copy of `state`, or an empty site."""

    def __init__(self, binary: Path, state: Path | None = None, *, url: str | None = None) -> None:
        """`url` is what the site calls itself in its pages, if not its own `address`."""
        self._binary, self._state, self._url = binary, state, url
        self._internal_token = secrets.token_urlsafe()

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    async def start(self) -> None:
        self._launch()
        try:
            # Not in a thread, where the copy would go on after a cancellation.
            self._furnish()
            self._lifeline.write(b"start\n")
            # The request waits in the socket's queue until Gitea has booted, and fails at once if it exits.
            async with self.client() as client:
                (await client.get("/api/v1/version")).raise_for_status()
        except BaseException:
            await self.stop()
            raise

    async def stop(self) -> None:
        self._lifeline.close()
        await asyncio.to_thread(self._launcher.wait)

    @asynccontextmanager
    async def client(self) -> AsyncIterator[httpx2.AsyncClient]:
        try:
            # There is no TLS here, and loading certificates is slow.
            options: dict[str, Any] = {"timeout": TIMEOUT_SECONDS, "trust_env": False, "verify": False}
            async with httpx2.AsyncClient(base_url=self.address, **options) as client:
                yield client
        except httpx2.HTTPError as error:
            raise SiteError(f"Gitea failed with {error!r}. {self.log_tail()}") from error

    def log_tail(self) -> str:
        return f"Its log ends:\n{(self.folder / 'gitea.log').read_text(errors='replace')[-600:]}"

    async def sign_in(self, user: str, password: str) -> dict[str, str]:
        """The cookies of a new login."""
        async with self.client() as client:
            reply = await client.post("/user/login", data={"user_name": user, "password": password})
            if not reply.is_redirect:
                raise SiteError(f"Gitea refused the login of {user}.")
            return dict(client.cookies)

    async def command(self, *arguments: str) -> None:
        """Run one of Gitea's administrative commands on this server's state."""
        command = [str(self._binary), *arguments]
        done = await asyncio.to_thread(
            lambda: subprocess.run(command, env=self.environment, capture_output=True, text=True)
        )
        if done.returncode:
            raise SiteError(f"`gitea {' '.join(arguments)}` failed: {done.stderr[-600:]}")

    async def drain(self) -> None:
        """Wait until the work that Gitea has queued, such as checking pull requests, is done."""
        async with self.client() as client:
            reply = await client.post(
                "/api/internal/manager/flush-queues",
                json={"Timeout": TIMEOUT_SECONDS * 10**9},
                headers={"X-Gitea-Internal-Auth": f"Bearer {self._internal_token}"},
            )
            reply.raise_for_status()

    def fingerprint(self) -> bytes:
        """Changes with any byte of the database, and with any write to a repository or another file."""
        with closing(sqlite3.connect(self.database, timeout=TIMEOUT_SECONDS)) as database:
            digest = hashlib.sha256(database.serialize())
        for path in sorted(self.data.rglob("*")):
            if path.is_file() and not path.name.startswith(self.database.name):
                with suppress(FileNotFoundError):  # One of Git's temporary files.
                    digest.update(f"{path} {path.stat().st_mtime_ns}".encode())
        return digest.digest()

    def _launch(self) -> None:
        """The launcher comes first, so that it clears up after a run that is killed during the copy."""
        self.folder = Path(tempfile.mkdtemp(prefix="forelook-gitea-"))
        self.data = self.folder / "data"
        self.database = self.data / "gitea.db"
        self.environment = isolated_environment(self._binary, self.folder)
        # Gitea inherits the socket, so no other process can take the port first.
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port: int = listener.getsockname()[1]
            self.address = f"http://127.0.0.1:{self.port}"
            self._launcher = subprocess.Popen(
                ["/bin/sh", LAUNCHER, self._binary],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.PIPE,
                stdout=listener.fileno(),
                bufsize=0,
                start_new_session=True,
            )
        assert self._launcher.stdin is not None
        self._lifeline = self._launcher.stdin

    def _furnish(self) -> None:
        if self._state is not None:
            shutil.copytree(self._state, self.data)
        config = self.folder / "custom/conf/app.ini"
        config.parent.mkdir(parents=True)
        config.write_text(
            template(CONFIG.read_text()).render(
                port=self.port,
                url=self._url or self.address,
                internal_token=self._internal_token,
                jwt_secret=secrets.token_urlsafe(32),
            )
        )


def storage_state(cookies: Mapping[str, str]) -> dict[str, Any]:
    """Cookies for loopback, as Playwright takes them."""
    scope = {"domain": "127.0.0.1", "path": "/", "httpOnly": True, "sameSite": "Lax"}
    return {"cookies": [{"name": name, "value": value, **scope} for name, value in cookies.items()]}

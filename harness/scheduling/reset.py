"""Puts the sites back to their first state, through a reset server or the user's command."""

import asyncio
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import Field, HttpUrl, model_validator

from agent.errors import SetupError
from agent.settings import Settings

READY = "Ready for duty!"
ALREADY_RESETTING = 418
LONGEST_POLL_SECONDS = 5
REPORT_SECONDS = 60
SILENCE_SECONDS = 120
"""A host that is recreating its containers may drop connections, but not for this long."""
REMEDY = "Check env.reset.url and the reset server's log, then run the same command again."


class ResetSettings(Settings):
    url: HttpUrl | None = None
    """A reset server: GET /reset starts a reset, and GET /status tells when it is over."""
    command: str | None = None
    """A shell command that resets every site, and exits with 0 once it has."""
    timeout: float = Field(default=1800, gt=0)
    """Seconds that one reset may take."""
    done: str | None = None
    """The code that a stopped run gave, to confirm the one reset by hand that it asked for."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.url and self.command:
            raise ValueError("give a reset's url or its command, not both")
        return self

    @property
    def automatic(self) -> bool:
        return bool(self.url or self.command)


def without_credentials(reset: object) -> object:
    """A reset's settings as they may be saved: its URL or command can hold a token anywhere."""
    if not isinstance(reset, dict):
        return reset
    return reset | {way: "(not saved)" for way in ("url", "command") if reset.get(way)}


async def reset_sites(settings: ResetSettings, log: Path, say: Callable[[str], None]) -> None:
    """Returns once the reset is over. A command's output is added to `log`."""
    latest, next_report = "", 0.0

    def hear(status: str) -> None:
        nonlocal latest, next_report
        latest = f"The reset server's /status says {status.strip()[:200]!r}; the run waits for {READY!r}."
        if time.monotonic() >= next_report:
            next_report = time.monotonic() + REPORT_SECONDS
            say(latest)

    try:
        async with asyncio.timeout(settings.timeout):
            if settings.command:
                await _run_command(settings.command, log)
            else:
                await _ask_server(str(settings.url), hear)
    except TimeoutError as error:
        raise SetupError(
            f"The reset took over {settings.timeout:g} s. See what holds it up, or raise env.reset.timeout, "
            f"then run the same command again. {latest}".strip()
        ) from error


async def _run_command(command: str, log: Path) -> None:
    with log.open("ab") as output:
        process = await asyncio.create_subprocess_shell(
            command, stdin=asyncio.subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    try:
        status = await process.wait()
    except asyncio.CancelledError:
        # Its whole group, or a half-done reset would go on under the next run.
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.wait()
        raise
    if status != 0:
        raise SetupError(
            f"env.reset.command exited with status {status}; its output is in {log}. "
            "Put that right, then run the same command again."
        )


async def _ask_server(url: str, hear: Callable[[str], None]) -> None:
    import httpx2

    address, mark, query = url.partition("?")
    base = address.rstrip("/").removesuffix("/reset")
    async with httpx2.AsyncClient(timeout=60, follow_redirects=True, trust_env=False) as client:
        try:
            started = await client.get(f"{base}/reset{mark}{query}")
            if started.status_code != ALREADY_RESETTING:
                started.raise_for_status()
            pause, answered = 0.05, time.monotonic()
            while True:
                await asyncio.sleep(pause)
                pause = min(2 * pause, LONGEST_POLL_SECONDS)
                try:
                    status = (await client.get(f"{base}/status{mark}{query}")).raise_for_status().text
                except httpx2.TransportError:
                    if time.monotonic() - answered > SILENCE_SECONDS:
                        raise
                    continue
                if READY in status:
                    return
                answered = time.monotonic()
                hear(status)
        except httpx2.HTTPStatusError as error:
            reply = error.response
            raise SetupError(
                f"The reset server answered {reply.url.path} with {reply.status_code}: "
                f"{reply.text[:200]!r}. {REMEDY}"
            ) from error
        except httpx2.RequestError as error:
            raise SetupError(f"The reset server cannot be reached ({error!r}). {REMEDY}") from error

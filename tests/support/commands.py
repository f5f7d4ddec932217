"""The product's command in a process of its own, as a user runs it."""

import asyncio
import os
import secrets
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
_MARK = "FORELOOK_COMMAND_MARK"


class Command:
    """`async with Command(...) as command` leaves none of its processes behind."""

    def __init__(self, *arguments, variables=None, program=("-m", "harness.run"), python=sys.executable):
        self._line = [python, *program, *map(str, arguments)]
        self._mark = secrets.token_hex(8)
        self._variables = os.environ | {_MARK: self._mark} | (variables or {})
        self._seen = set()

    async def __aenter__(self):
        self.process = await asyncio.create_subprocess_exec(
            *self._line,
            env=self._variables,
            cwd=ROOT,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            start_new_session=True,
            # A shell's background job ignores Ctrl-C, and so would its children.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.output = ""
        self._reading = asyncio.create_task(self._read())
        return self

    async def __aexit__(self, *_):
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()
        await self.finished()

    async def _read(self):
        while chunk := await self.process.stdout.read(2**16):
            self.output += chunk.decode(errors="replace")

    async def finished(self):
        """Its exit status."""
        await self._reading
        return await self.process.wait()

    async def reaches(self, condition):
        while not condition():
            assert not self._reading.done(), self.output
            await asyncio.sleep(0.02)

    def press_ctrl_c(self):
        """A terminal signals the whole group."""
        self.processes()
        os.killpg(self.process.pid, signal.SIGINT)

    def send(self, number):
        self.processes()
        self.process.send_signal(number)

    def processes(self):
        """Those alive that it has started, orphans included. Chromium and Ray overwrite their variables."""
        if self.process.returncode is None:
            with suppress(psutil.Error):
                self._seen |= family(psutil.Process(self.process.pid))
        for process in psutil.process_iter(["environ"]):
            if (process.info["environ"] or {}).get(_MARK) == self._mark:
                self._seen |= family(process)
        self._seen = set(filter(alive, self._seen))
        return self._seen


def family(process):
    with suppress(psutil.Error):
        return {process, *process.children(recursive=True)}
    return set()


def alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


async def survivors(processes, seconds=60):
    """Those that are still alive after a fair time to end."""
    for _ in range(seconds * 10):
        if not (processes := list(filter(alive, processes))):
            break
        await asyncio.sleep(0.1)
    return processes

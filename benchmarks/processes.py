"""Times one of Forelook's commands as a process of its own."""

import os
import sys
import tempfile
import time
from typing import NamedTuple


class Spent(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The most that one of its processes held."""


def timed(command: str, *arguments: str) -> Spent:
    line = [sys.executable, "-m", f"harness.{command}", *arguments]
    with tempfile.TemporaryFile("w+") as log:
        output, started = [(os.POSIX_SPAWN_DUP2, log.fileno(), 1)], time.perf_counter()
        _, status, used = os.wait4(os.posix_spawn(sys.executable, line, os.environ, file_actions=output), 0)
        if status:
            log.seek(0)
            sys.exit(f"{log.read()}\nThis failed: {' '.join(line)}")
    return Spent(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1e3)

"""ONNX Runtime, set up to share a few cores with a browser."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from agent.errors import SetupError

_MOST_THREADS = 8
"""A small model's products are too small to gain from more."""


async def compute[T](work: Callable[[], T]) -> T:
    """Run `work` off the event loop. All models take turns on one thread, so they never compete for cores."""
    return await asyncio.wrap_future(_worker().submit(work))


@cache
def _worker() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max_workers=1, thread_name_prefix="local-models")


def thread_count(threads: int | None) -> int:
    if threads is None:
        return min(os.process_cpu_count() or 1, _MOST_THREADS)
    if threads < 1:
        raise SetupError(f"threads={threads} is too few. Give 1 or more, or leave it unset.")
    return threads


def open_session(graph: Path, threads: int) -> Any:
    # Its official builds report to Microsoft unless this is set before they load.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime  # type: ignore[import-untyped]

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # It keeps a plan for each shape, and ours never repeat.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Signed weights are twice as fast with VNNI, and overflow without it. There, this makes them unsigned.
    options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

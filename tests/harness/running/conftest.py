from contextlib import AsyncExitStack, nullcontext

import pytest

from tests.support.shop import Shop


@pytest.fixture
async def open_shop(tmp_path, browser, monkeypatch):
    """`await open_shop(goals)`. Runs in this process use the tests' Chromium, to save starting one each."""
    monkeypatch.setattr("harness.running.runner.Browser", lambda settings: nullcontext(browser))
    async with AsyncExitStack() as stack:
        yield lambda goals: stack.enter_async_context(Shop(tmp_path, goals))

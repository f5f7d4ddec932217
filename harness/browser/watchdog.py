"""Turns a frozen Chromium into a crashed one, which ends every call into it and is recovered from."""

import asyncio
from contextlib import suppress

import psutil
from playwright.async_api import Browser, CDPSession, Error

_CHECKS = 10


async def watch(browser: Browser, seconds: float) -> asyncio.Task[None]:
    """Starts a task that kills Chromium if its main process, which runs no page, is silent for `seconds`."""
    devtools = await browser.new_browser_cdp_session()
    processes = (await devtools.send("SystemInfo.getProcessInfo"))["processInfo"]
    main = psutil.Process(next(each["id"] for each in processes if each["type"] == "browser"))
    return asyncio.create_task(_kill_when_silent(devtools, main, seconds))


async def _kill_when_silent(devtools: CDPSession, main: psutil.Process, seconds: float) -> None:
    with suppress(Error, psutil.NoSuchProcess):  # It has closed or crashed.
        answering = True
        while answering:
            await asyncio.sleep(seconds / _CHECKS)
            answering = await _answers(devtools, seconds)
        for process in [*main.children(recursive=True), main]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


async def _answers(devtools: CDPSession, seconds: float) -> bool:
    """Waits in several parts, so that one long pause of our own process is not blamed on Chromium."""
    question = asyncio.ensure_future(devtools.send("Browser.getVersion"))
    try:
        for _ in range(_CHECKS):
            await asyncio.wait([question], timeout=seconds / _CHECKS)
            if question.done():
                return bool(question.result())
        return False
    finally:
        question.cancel()

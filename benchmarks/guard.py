"""What the guard adds to a request: `python benchmarks/guard.py`. Needs the `dev` extra."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import pairwise
from statistics import median

from aiohttp import web
from playwright.async_api import Browser, Page, async_playwright

from harness.browser import BrowserSettings
from harness.browser.chromium import launch
from harness.guard import Guard, Rules

ASSETS = 200
CALLS = 50
ROUNDS = 7
VARIANTS = ("no guard", "guard", "guard, extra headers", "route()")
WORK = (
    "New context and tab",
    f"Load a page of {ASSETS} scripts",
    "Load it again",
    f"{CALLS} fetches in turn",
)
CALL_IN_TURN = f"async () => {{ for (let n = 0; n < {CALLS}; n++) await (await fetch('/api')).text() }}"


async def respond(request: web.BaseRequest) -> web.Response:
    if request.path.endswith(".js"):
        return web.Response(content_type="text/javascript", headers={"Cache-Control": "max-age=600"})
    scripts = "".join(f"<script defer src=/{number}.js></script>" for number in range(ASSETS))
    return web.Response(text=scripts if request.path == "/" else "", content_type="text/html")


@asynccontextmanager
async def new_page(chromium: Browser, guard: Guard | None, variant: str, url: str) -> AsyncIterator[Page]:
    if guard:
        headers = {"X-Login": "me"} if "headers" in variant else None
        async with guard.context(Rules(origins=[url]), extra_http_headers=headers) as guarded:
            yield await guarded.context.new_page()
    else:
        async with await chromium.new_context() as context:
            if variant == "route()":
                await context.route("**/*", lambda route: route.continue_())
            yield await context.new_page()


async def main() -> None:
    server = web.ServerRunner(web.Server(respond, access_log=None))
    await server.setup()
    await web.TCPSite(server, "127.0.0.1", 0).start()
    url = f"http://127.0.0.1:{server.addresses[0][1]}/"
    seconds: dict[tuple[str, str], list[float]] = defaultdict(list)
    async with async_playwright() as playwright:
        plain, guarded = [await launch(playwright, BrowserSettings()) for _ in range(2)]
        guard = await Guard.attach(guarded)
        for variant in VARIANTS * ROUNDS:
            marks = [time.perf_counter()]
            async with new_page(plain, guard if variant.startswith("guard") else None, variant, url) as page:
                marks.append(time.perf_counter())
                for _ in range(2):
                    await page.goto(url)
                    marks.append(time.perf_counter())
                await page.evaluate(CALL_IN_TURN)
                marks.append(time.perf_counter())
            for work, (start, end) in zip(WORK, pairwise(marks), strict=True):
                seconds[work, variant].append(end - start)
    await server.cleanup()
    print(f"| Median of {ROUNDS}, ms | {' | '.join(VARIANTS)} |\n|---|{'---|' * len(VARIANTS)}")
    for work in WORK:
        cells = (f"{1000 * median(seconds[work, variant]):.0f}" for variant in VARIANTS)
        print(f"| {work} | {' | '.join(cells)} |")


if __name__ == "__main__":
    asyncio.run(main())

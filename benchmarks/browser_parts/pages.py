"""The pages that the benchmark makes itself: long tables, and pages whose content comes late."""

import asyncio
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web

from agent.prompts import template
from benchmarks.browser_parts.jobs import Step

HERE = Path(__file__).parent
ARRIVED = "Parcel 4711 has arrived"
"""What every late page shows in the end."""

_LOAD = Step(role="button", name="Load")
LATE_PAGES = {
    "response after 300 ms": ("fetch-300", _LOAD),
    "response after 1.5 s": ("fetch-1500", _LOAD),
    "three requests in a chain": ("chain", _LOAD),
    "timer of 400 ms": ("timer", _LOAD),
    "debounced search": ("debounce", Step(role="textbox", name="Search", text="parcel")),
    "route change with a spinner": ("route", _LOAD),
    "new page that fetches its content": ("navigate", _LOAD),
    "slow iframe": ("frame", _LOAD),
    "text after a transition": ("transition", _LOAD),
    "response on a page that polls and animates": ("busy", _LOAD),
}


async def _table(request: web.Request) -> web.Response:
    draw = random.Random(0)
    rows = [
        {
            "number": 100_000 + index,
            "product": draw.choice(["Winter jacket", "Desk lamp", "Travel mug", "Yoga mat", "Duffle bag"]),
            "date": f"2024-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}",
            "total": f"${draw.uniform(5, 500):.2f}",
            "status": draw.choice(["Pending", "Shipped", "Complete", "Cancelled"]),
        }
        for index in range(int(request.match_info["rows"]))
    ]
    page = template((HERE / "table.html").read_text(encoding="utf-8")).render(rows=rows)
    return web.Response(text=page, content_type="text/html")


async def _late(request: web.Request) -> web.FileResponse:
    return web.FileResponse(HERE / "late.html")


async def _slow(request: web.Request) -> web.Response:
    await asyncio.sleep(int(request.match_info["ms"]) / 1000)
    return web.Response(text=ARRIVED, content_type="text/html", headers={"Cache-Control": "no-store"})


@asynccontextmanager
async def serve(saved_pages: Path | None) -> AsyncIterator[str]:
    async def saved(request: web.Request) -> web.Response:
        assert saved_pages is not None
        page = (saved_pages / request.match_info["name"]).read_bytes()
        # Saved pages still name their sites' styles and pictures. Neither contender may go for them.
        only_itself = {"Content-Security-Policy": "default-src 'unsafe-inline' data:"}
        return web.Response(body=page, content_type="text/html", charset="utf-8", headers=only_itself)

    app = web.Application()
    app.router.add_get("/table/{rows}", _table)
    app.router.add_get("/late/{kind}", _late)
    app.router.add_get("/slow/{ms}", _slow)
    if saved_pages:
        app.router.add_get("/saved/{name}", saved)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()

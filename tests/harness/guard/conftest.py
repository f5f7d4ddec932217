import asyncio
import ssl
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import pytest
import trustme
from aiohttp import web
from playwright.async_api import async_playwright

from harness.browser.chromium import find_chromium
from harness.guard import LAUNCH_ARGS, Guard, Rules


@dataclass
class Arrival:
    method: str
    path: str
    query: str
    headers: dict
    body: str
    time: float


@dataclass
class Site:
    """Logs every request. `?html=`, `?js=` and `?redirect=` choose the reply, unless `pages` has the path."""

    url: str = ""
    pages: dict = field(default_factory=dict)
    arrivals: list = field(default_factory=list)

    def paths(self, prefix="/"):
        return [arrival.path for arrival in self.arrivals if arrival.path.startswith(prefix)]

    async def handle(self, request):
        arrival = Arrival(
            request.method,
            request.path,
            request.rel_url.raw_query_string,
            request.headers,
            "",
            asyncio.get_running_loop().time(),
        )
        self.arrivals.append(arrival)
        arrival.body = await request.text()
        headers = {f"Access-Control-Allow-{name}": "*" for name in ("Origin", "Methods", "Headers")}
        if request.path in self.pages:
            return self.pages[request.path](request)
        if "redirect" in request.query:
            status = int(request.query.get("status", 307))
            return web.Response(status=status, headers={**headers, "Location": request.query["redirect"]})
        if "js" in request.query:
            return web.Response(text=request.query["js"], content_type="text/javascript", headers=headers)
        return web.Response(
            text=request.query.get("html", "A page"), content_type="text/html", headers=headers
        )


@pytest.fixture(scope="session")
def certificate():
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("localhost", "127.0.0.1").configure_cert(context)
    return context


@pytest.fixture
async def start_site(certificate):
    """`localhost` and `127.0.0.1` are different sites, so their iframes get separate processes."""
    runners = []

    async def start(host="127.0.0.1", scheme="http"):
        site = Site()
        runner = web.ServerRunner(web.Server(site.handle, access_log=None), shutdown_timeout=0.1)
        runners.append(runner)
        await runner.setup()
        await web.TCPSite(
            runner, "127.0.0.1", 0, ssl_context=certificate if scheme == "https" else None
        ).start()
        site.url = f"{scheme}://{host}:{runner.addresses[0][1]}"
        return site

    yield start
    for runner in runners:
        await runner.cleanup()


@pytest.fixture
async def own(start_site):
    return await start_site()


@pytest.fixture
async def other(start_site):
    return await start_site("localhost")


@pytest.fixture(scope="package")
async def guard():
    async with async_playwright() as playwright:
        # Workers take no notice of a context's `ignore_https_errors`.
        arguments = [*LAUNCH_ARGS, "--ignore-certificate-errors"]
        chromium = await playwright.chromium.launch(executable_path=find_chromium(playwright), args=arguments)
        yield await Guard.attach(chromium)
        await chromium.close()


@pytest.fixture
def visit(guard):
    """`async with visit(url, **rules) as (guarded, page)`; `origins` defaults to the URL's."""

    @asynccontextmanager
    async def start(url, options=None, **rules):
        async with guard.context(Rules(**{"origins": [url], **rules}), **options or {}) as guarded:
            page = await guarded.context.new_page()
            await page.goto(url)
            yield guarded, page

    return start


@pytest.fixture
def until():
    async def wait(missing):
        """Wait until `missing()` is empty or false, and fail with what it last gave."""
        for _ in range(1500):
            if not (left := missing()):
                return
            await asyncio.sleep(0.02)
        pytest.fail(f"Still missing: {left}")

    return wait

from contextlib import AsyncExitStack
from itertools import count

import pytest
from aiohttp import web

from agent.actions.types import Click
from harness.browser import Browser, BrowserSettings
from harness.guard import Rules


class Visit:
    """A session, and the page that it last saw."""

    def __init__(self, session, url, page):
        self.session, self.url, self.page = session, url, page

    @property
    def text(self):
        return " | ".join(node.name for node in self.page.root.walk() if node.name)

    @property
    def controls(self):
        return [(node.role, node.name) for node in self.page.elements.values()]

    def __getitem__(self, name):
        found = [node for node in self.page.elements.values() if node.name == name]
        assert len(found) == 1, f"{name!r} among {self.controls}"
        return found[0]

    async def attempt(self, action):
        outcome = await self.session.act(action)
        self.page = outcome.page
        return outcome

    async def do(self, action):
        outcome = await self.attempt(action)
        assert outcome.error is None
        return outcome

    async def click(self, name):
        return await self.do(Click(self[name].id))


class Site:
    """Serves each test's pages in a folder of their own. `{other}` is that folder on a second site."""

    def __init__(self):
        self._folders = {}
        self._numbers = count()

    async def start(self):
        app = web.Application()
        app.router.add_route("*", "/{folder}/{name:.*}", self._answer)
        self.runner = web.AppRunner(app, shutdown_timeout=0.1, handler_cancellation=True, access_log=None)
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0).start()
        self.origins = [f"http://{host}:{self.runner.addresses[0][1]}" for host in ("127.0.0.1", "localhost")]

    def add(self, html, pages):
        folder = str(next(self._numbers))
        self._folders[folder] = {"": html, **pages}
        return f"{self.origins[0]}/{folder}/"

    async def _answer(self, request):
        folder = request.match_info["folder"]
        page = self._folders.get(folder, {}).get(request.match_info["name"])
        if page is None:
            raise web.HTTPNotFound(text="No such page")
        if callable(page):
            return await page(request)
        html = page.replace("{other}", f"{self.origins[1]}/{folder}")
        return web.Response(text=f"<!doctype html>{html}", content_type="text/html")


@pytest.fixture(scope="session")
async def pages():
    site = Site()
    await site.start()
    yield site
    await site.runner.cleanup()


@pytest.fixture(scope="module")
async def shared_session(browser, pages):
    async with browser.session(Rules(origins=pages.origins)) as session:
        yield session


@pytest.fixture
def visit(shared_session, pages):
    """`await visit(html, name=html_or_handler, ...)`, in a session that the module's tests share."""

    async def open_page(html, **others):
        url = pages.add(html, others)
        await shared_session.withdraw_pointer()
        await shared_session.open(url)
        return Visit(shared_session, url, await shared_session.observe())

    return open_page


@pytest.fixture(scope="session")
async def impatient():
    settings = BrowserSettings(action_seconds=2, settle_seconds=1.5, navigation_seconds=3)
    async with Browser(settings) as started:
        yield started


@pytest.fixture
async def visit_alone(browser, pages):
    """As `visit`, in a fresh session."""
    async with AsyncExitStack() as stack:

        async def open_page(html, *, browser=browser, rules=None, **others):
            url = pages.add(html, others)
            rules = Rules(origins=pages.origins, **(rules or {}))
            session = await stack.enter_async_context(browser.session(rules))
            await session.open(url)
            return Visit(session, url, await session.observe())

        yield open_page

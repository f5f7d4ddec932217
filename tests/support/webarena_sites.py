"""Stand-ins for WebArena's sites and its reset server, each on its own loopback port.

They copy what the harness relies on: login forms, cookie names, the pages that prove a login, the shop's
REST interface, and the known faults. They hold none of the sites' data.
"""

import secrets
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from aiohttp import web

POSTING_LIMIT = "You cannot post more. Wait a while before trying again."

SHOP_FORM = """
<label for="news">Email me the newsletter</label><input id="news">
<label for="u">Email</label><input id="u" name="user">
<label for="p">Password</label><input id="p" name="password" type="password">
<label><input type="checkbox">Show Password</label><button>Sign In</button>"""
PLAIN_FORM = """
<label for="u">Username</label><input id="u" name="user">
<label for="p">Password</label><input id="p" name="password" type="password"><button>{}</button>"""
GITLAB_FORM = """
<input data-testid="username-field" name="user">
<input data-testid="password-field" name="password" type="password">
<button data-testid="sign-in-button">Sign in</button>"""
MAP_PAGE = """
<form class="directions_form"></form><div id="sidebar_content"></div>
<script>
  const asked = new URLSearchParams(location.search);
  const service = asked.get("engine") ?? (asked.get("query") && "search");
  const show = async (reply) => (sidebar_content.innerHTML = await reply.text());
  if (service) fetch(`/service/${service}`).then(show);
</script>"""
GRID_SCRIPT = """
<script>
  function filter() {
    const request = new XMLHttpRequest();
    request.open("POST", "/admin/mui/bookmark/save/");
    request.setRequestHeader("X-Requested-With", "XMLHttpRequest");
    request.onload = () => (document.title = "Filtered");
    request.send("status=canceled");
  }
</script><button onclick="filter()">Apply Filters</button>"""


@dataclass
class Site:
    name: str
    cookie: str = ""
    account: tuple = ()
    form_path: str = ""
    form: str = ""
    private_path: str = ""
    root: str = ""
    url: str = ""
    sessions: dict = field(default_factory=dict)
    """Whether each session is signed in."""
    writes: list = field(default_factory=list)
    headers_seen: list = field(default_factory=list)
    login_attempts: int = 0
    faults: set = field(default_factory=set)
    failures_left: float = 0
    """So many of the next requests get a 502."""
    moved_to: str = ""
    canned: dict = field(default_factory=dict)
    """The status and body that these paths give instead of their pages."""

    async def handle(self, request):
        self.headers_seen.append(request.headers)
        if self.failures_left > 0:
            self.failures_left -= 1
            return web.Response(status=502, text="Starting")
        if request.path in self.canned:
            status, body = self.canned[request.path]
            return web.Response(status=status, text=body, content_type="text/html")
        if self.moved_to:
            return redirect(self.moved_to)
        if request.path.startswith(("/rest/", "/service/")):
            return await self.answer_service(request)
        session = request.cookies.get(self.cookie)
        if session not in self.sessions:  # As PHP does in strict mode.
            session = secrets.token_hex(16)
        self.sessions[session] = self.sessions.get(session) or "X-Auto-Login" in request.headers
        response = await self.answer(request, request.path.removeprefix(self.root), session)
        if self.cookie and request.cookies.get(self.cookie) != session:
            response.set_cookie(self.cookie, session)
        return response

    async def answer(self, request, path, session):
        signed_in = self.sessions[session]
        if path == "/session":
            return await self.sign_in(await request.post(), session)
        if path == "/logout":
            signed_in = self.sessions[session] = False
        if self.account and not signed_in:
            if path == self.form_path or self.name == "shopping_admin":
                return page("Sign in", f'<form method="post" action="{self.root}/session">{self.form}</form>')
            if path == self.private_path or request.method == "POST":
                return redirect(self.url + self.form_path)
        if "forced password change" in self.faults and "system_account" not in path:
            return redirect(f"{self.url}/admin/system_account/")
        if request.method == "POST":
            if "posting limit" in self.faults:
                return page("Submit", f'<ul class="form-error-list"><li>{POSTING_LIMIT}</li></ul>')
            self.writes.append(path)
            return page("Saved", self.content(signed_in))
        # Magento has no page at the address that WebArena tests, but shows its menu with the 404.
        return page(self.name, self.content(signed_in), 404 if self.root and path == "/dashboard" else 200)

    async def sign_in(self, form, session):
        self.login_attempts += 1
        if (form["user"], form["password"]) == self.account:
            if "one login" in self.faults:
                self.sessions = dict.fromkeys(self.sessions, False)
            self.sessions[session] = True
        return redirect(self.url + "/")

    def content(self, signed_in):
        parts = [
            f"<p>Signed in as {self.account[0]}. Dashboard. Delete.</p>" if signed_in else "<p>Guest</p>",
            f'<p id="changes">{len(self.writes)} changes</p>',
            f'<form method="post" action="{self.root}/save"><button>Save</button></form>',
            {"map": MAP_PAGE, "shopping_admin": GRID_SCRIPT}.get(self.name, ""),
        ]
        if self.name == "gitlab":
            own = "http://elsewhere.test:8023" if "other external URL" in self.faults else self.url
            parts.append(f'<script>window.gon={{}};gon.gitlab_url="{own}";</script>')
        if "empty categories" in self.faults:
            parts.append("<p>We can't find products matching the selection.</p>")
        if "shows password" in self.faults:
            parts.append(f"<p>Your password is {self.account[1]}</p>")
        return "".join(parts)

    async def answer_service(self, request):
        service = request.path.rpartition("/")[2]
        if service in self.faults:
            return web.Response(status=500)
        if service == "token":
            known = await request.json() == {"username": "admin", "password": "admin1234"}
            return web.json_response("the-token", status=200 if known else 401)
        if service == "orders":
            known = request.headers.get("Authorization") == "Bearer the-token"
            return web.json_response({"items": [{"increment_id": "000000189"}]}, status=200 if known else 401)
        found = '<a href="/way/1">Carnegie Mellon University, Pittsburgh</a>'
        return web.Response(text=found if service == "search" else "<p>Distance: 6.4km. Time: 0:11.</p>")


def page(title, body, status=200):
    head = f'<!doctype html><title>{title}</title><link rel="icon" href="data:,">'
    return web.Response(status=status, text=head + body, content_type="text/html")


def redirect(url):
    return web.Response(status=302, headers={"Location": url})


class StandIns:
    """`async with StandIns() as sites`, then `sites.urls`, `sites.reset_url` and `sites["gitlab"]`."""

    def __init__(self):
        shopper, poster = ("emma.lopez@gmail.com", "Password.123"), ("MarvelsGrantMan136", "test1234")
        admin, developer = ("admin", "admin1234"), ("byteblaze", "hello1234")
        settings = f"/user/{poster[0]}/account"
        sites = [
            Site("shopping", "PHPSESSID", shopper, "/customer/account/login/", SHOP_FORM, "/wishlist/"),
            Site("shopping_admin", "admin", admin, "", PLAIN_FORM.format("Sign in"), root="/admin"),
            Site("reddit", "PHPSESSID", poster, "/login", PLAIN_FORM.format("Log in"), settings),
            Site("gitlab", "_gitlab_session", developer, "/users/sign_in", GITLAB_FORM, "/-/profile"),
            Site("map"),
            Site("wikipedia"),
        ]
        self.sites = {site.name: site for site in sites}
        self.resets = []
        """When each was asked for."""
        self._polls_left = 0

    def __getitem__(self, name):
        return self.sites[name]

    @property
    def urls(self):
        return {name: site.url for name, site in self.sites.items()}

    async def __aenter__(self):
        self._servers = AsyncExitStack()
        for site in self.sites.values():
            site.url = await self._serve(site.handle) + site.root
        self.reset_url = await self._serve(self._handle_reset)
        return self

    async def __aexit__(self, *_):
        await self._servers.aclose()

    async def _serve(self, handler):
        runner = web.ServerRunner(web.Server(handler, access_log=None), shutdown_timeout=0.1)
        await runner.setup()
        self._servers.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return f"http://127.0.0.1:{runner.addresses[0][1]}"

    def reset(self):
        self.resets.append(time.time())
        for site in self.sites.values():
            site.sessions.clear()
            site.writes.clear()

    async def _handle_reset(self, request):
        if request.path == "/status":
            self._polls_left = max(self._polls_left - 1, 0)
            return web.Response(text="Reset ongoing" if self._polls_left else "Ready for duty!")
        if request.path != "/reset":
            return web.Response(status=404)
        if self._polls_left:
            return web.Response(status=418)
        self.reset()
        self._polls_left = 2
        self["gitlab"].failures_left = 1  # The real one is the last to come up.
        return web.Response(text="Reset initiated")

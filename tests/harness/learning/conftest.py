import os

import pytest
from aiohttp import web

# Beside other test processes, torch's threads would mostly wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

_HOME = """<title>Home</title><a href=/notes>Notes</a>
<a href=/bye>Sign out</a> <a href=/notes/1/delete>Bin</a>
<form method=post action=/wipe><button>Wipe</button></form>
<button onclick="hint.hidden = !hint.hidden">Help</button><p id=hint hidden><a href=/faq>Questions</a></p>
<a href=ELSEWHERE>Partner</a> <a href=/partner>Offer</a>
<script>onclick = () => navigator.sendBeacon('ELSEWHERE/count');
document.write(localStorage.theme ?? '')</script>"""


class Notes:
    """A site that signs out and deletes on a GET, and keeps count of every such harm."""

    def __init__(self):
        self.harm, self.visits_elsewhere = [], []
        self.routes = [web.route("*", "/{path:.*}", self._handle)]

    async def _handle(self, request):
        elsewhere = f"http://localhost:{request.url.port}"
        if request.url.host == "localhost":
            self.visits_elsewhere += [request.path] * (request.path not in ("/landing", "/favicon.ico"))
            return web.Response(text="<a href=/deeper>More</a>", content_type="text/html")
        if request.path == "/partner":
            raise web.HTTPFound(f"{elsewhere}/landing")
        if request.method != "GET" or request.path in ("/bye", "/notes/1/delete"):
            self.harm.append(request.path)
        user = request.cookies.get("user", "nobody")
        other = f"<title>{request.path[1:].title()}</title><a href=/>Home</a> <p>Kept for {user}"
        return web.Response(
            text=_HOME.replace("ELSEWHERE", elsewhere) if request.path == "/" else other,
            content_type="text/html",
        )


@pytest.fixture
async def notes(serve):
    site = Notes()
    site.url = await serve(site.routes)
    return site

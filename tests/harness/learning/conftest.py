import pytest
from aiohttp import web

_HOME = """<title>Home</title><a href=/notes>Notes</a>
<a href=/logout>Sign out</a> <a href=/notes/1/delete>Bin</a>
<form method=post action=/wipe><button>Wipe</button></form>
<button onclick="hint.hidden = !hint.hidden">Help</button><p id=hint hidden><a href=/faq>Questions</a></p>
<script>document.write(localStorage.theme ?? '')</script>"""


class Notes:
    """A site that signs out and deletes on a GET, and keeps count of every such harm."""

    def __init__(self):
        self.harm = []
        self.routes = [web.route("*", "/{path:.*}", self._handle)]

    async def _handle(self, request):
        if request.method != "GET" or request.path in ("/logout", "/notes/1/delete"):
            self.harm.append(request.path)
        user = request.cookies.get("user", "nobody")
        other = f"<title>{request.path[1:].title()}</title><a href=/>Home</a> <p>Kept for {user}"
        return web.Response(text=_HOME if request.path == "/" else other, content_type="text/html")


@pytest.fixture
async def notes(serve):
    site = Notes()
    site.url = await serve(site.routes)
    return site

"""A site, tasks on it, and a scripted model whose replies depend only on the prompt."""

import asyncio
import json
import re
from contextlib import AsyncExitStack

from aiohttp import web

from agent.records.stored import SpanRecord, StepRecord
from tests.support.model_server import ModelServer, agent_script, prompt_of, role_of
from tests.support.runs import served_by

_FRONT = (
    "<a href=/mug>Mug</a> <a href=/cup>Cup</a> <a href=/prices download=prices.csv>List</a>"
    "<form method=post action=/order><button>Order</button></form>"
)
_PAGES = {"/": _FRONT, "/mug": "<h1>Mug</h1> costs 12", "/cup": "<h1>Cup</h1> costs 7"}
PRICE_LIST = "mug,12\ncup,7\n"


async def serve(stack: AsyncExitStack, routes):
    app = web.Application()
    app.add_routes(routes)
    runner = web.AppRunner(app, shutdown_timeout=0.1, handler_cancellation=True, access_log=None)
    await runner.setup()
    stack.push_async_callback(runner.cleanup)
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    return f"http://127.0.0.1:{runner.addresses[0][1]}"


class Site:
    """Counts its orders, and is its own reset server."""

    def __init__(self):
        self.orders = self.resets = 0
        self.routes = [web.route("*", "/{path:.*}", self._handle)]

    async def _handle(self, request):
        if request.path == "/reset":
            self.orders, self.resets = 0, self.resets + 1
        self.orders += request.method == "POST"
        texts = {"/status": "Ready for duty!", "/order": f"costs {self.orders}", "/prices": PRICE_LIST}
        return web.Response(text=(_PAGES | texts).get(request.path, ""), content_type="text/html")


def task_of(body):
    return re.search(r"Task (\d+):", prompt_of(body))[1]


def shopper(body):
    """Clicks what the goal names, then answers with the figure on the page."""
    page = prompt_of(body).partition("# Current page")[2]
    wanted = re.search(r"Task \d+: (\w+)", prompt_of(body))[1]
    if figure := re.search(r"costs (\d+)", page):
        return f"<action>send_msg_to_user('{figure[1]}')</action>"
    if "was downloaded" in prompt_of(body):
        return "<action>send_msg_to_user('12')</action>"
    ids = {name: bid for bid, name in re.findall(r"\[(\w+)\] \w+ '(\w+)'", page)}
    other = wanted if wanted == "Order" else "Cup"
    return [f"<action>click('{ids[name]}')</action>" for name in (wanted, wanted, other)]


class Shop:
    """`async with Shop(folder, ["Mug", "Order"]) as shop`, then run `shop.line`. An `Order` is a writer.

    Set `shop.interfere(body)` to delay a call, or to answer it in the script's place.
    """

    def __init__(self, folder, goals):
        self.folder, self.out = folder, folder / "run"
        self.site = Site()
        self.model = ModelServer(self._reply)
        self.interfere = None
        self.write_tasks(goals)

    def write_tasks(self, goals):
        check = {"eval_types": ["string_match"], "reference_answers": {"exact_match": "12"}}
        tasks = [
            {
                "task_id": number,
                "intent": f"Task {number}: {goal}",
                "start_url": "__SHOP__",
                "require_reset": goal == "Order",
                "eval": check,
            }
            for number, goal in enumerate(goals)
        ]
        (self.folder / "tasks.json").write_text(json.dumps(tasks))

    async def _reply(self, body):
        instead = await self.interfere(body) if self.interfere else None
        return agent_script(shopper)(body) if instead is None else instead

    def hang_from(self, task):
        """Calls about this task and later ones get no answer. Gives the list that they are added to."""
        hanging = []

        async def interfere(body):
            if int(task_of(body)) >= task:
                hanging.append(body)
                await asyncio.Event().wait()

        self.interfere = interfere
        return hanging

    def tasks_asked(self, since=0):
        return [task_of(body) for body in self.model.requests[since:] if role_of(body) == "policy"]

    async def another_site(self):
        site = Site()
        site.url = await serve(self._stack, site.routes)
        return site

    async def __aenter__(self):
        self._stack = AsyncExitStack()
        self.site.url = await serve(self._stack, self.site.routes)
        self.model_url = await serve(self._stack, self.model.routes)
        tasks = ["+env=tasks", f"env.file={self.folder}/tasks.json", f"env.urls.shop={self.site.url}"]
        self.line = [*tasks, *served_by(self.model_url), "arms=react", f"out={self.out}"]
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()


def results(folder):
    """All that should be the same wherever and however often a run's episodes were played."""
    episodes = {episode.attempt: episode for episode in folder.episodes()}
    found = {
        attempt: [
            episode.model_dump(include={"goal", "steps", "stop_reason", "stop_action", "score", "error"})
        ]
        for attempt, episode in episodes.items()
    }
    for step in folder.read(StepRecord):
        if step.attempt in found:
            found[step.attempt].append(
                step.model_dump(include={"step", "page", "candidates", "pick", "prompts"})
            )
    tokens = dict.fromkeys(found, 0)
    for span in folder.read(SpanRecord):
        if span.usage and span.attempt in found:
            tokens[span.attempt] += span.usage.prompt_tokens + span.usage.completion_tokens
    return {(each.arm, each.task): (found[attempt], tokens[attempt]) for attempt, each in episodes.items()}

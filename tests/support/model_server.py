"""A scripted model behind OpenAI's chat API, with its own token counts."""

import inspect

from aiohttp import web


def role_of(body):
    """Which role a request with the full prompts comes from; None for anything else."""
    job = next(
        (m["content"].partition("# Your job")[2] for m in body["messages"] if "# Your job" in m["content"]),
        "",
    )
    marks = {
        "Predict, in": "world_model",
        "Judge these": "ranker",
        "Choose the next": "policy",
    }
    return next((role for mark, role in marks.items() if mark in job), None)


def prompt_of(body):
    return "\n".join(_text(message["content"]) for message in body["messages"])


def _text(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def agent_script(policy):
    """Plays every role: `policy(body)` gives the policy's replies, and candidate A always wins."""
    fixed = {
        "world_model": "<predicted_state>It changes.</predicted_state>",
        "ranker": "<verdict>A</verdict>",
    }
    return lambda body: fixed.get(role_of(body)) or policy(body)


def failure(status, message, headers=None):
    return web.json_response({"error": {"message": message}}, status=status, headers=headers)


class ModelServer:
    """`script(body)`, plain or async, gives a reply, a list of replies to cycle through, or a `web.Response`.

    Start it with `url = await serve(server.routes)`; the API is at `f"{url}/v1"`.
    """

    def __init__(self, script, names=("scripted",), max_choices=None, logprobs=None):
        self.script, self.names, self.max_choices, self.logprobs = script, names, max_choices, logprobs
        self.requests = []
        self.prompt_tokens = self.completion_tokens = 0
        self.routes = [web.get("/v1/models", self._list), web.post("/v1/chat/completions", self._complete)]

    async def _list(self, request):
        return web.json_response({"data": [{"id": name} for name in self.names]})

    async def _complete(self, request):
        body = await request.json()
        self.requests.append(body)
        reply = self.script(body)
        reply = await reply if inspect.isawaitable(reply) else reply
        if isinstance(reply, web.StreamResponse):
            return reply
        replies = [reply] if isinstance(reply, str) else reply
        wanted = body.get("n", 1)
        texts = [replies[index % len(replies)] for index in range(min(wanted, self.max_choices or wanted))]
        usage = {
            "prompt_tokens": len(prompt_of(body).split()),
            "completion_tokens": sum(len(text.split()) for text in texts),
        }
        self.prompt_tokens += usage["prompt_tokens"]
        self.completion_tokens += usage["completion_tokens"]
        choices = [
            {"index": index, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
            for index, text in enumerate(texts)
        ]
        if body.get("logprobs") and self.logprobs:
            top = [{"token": token, "logprob": value} for token, value in self.logprobs(body).items()]
            choices[0]["logprobs"] = {"content": [{**top[0], "top_logprobs": top}]}
        return web.json_response({"model": body["model"], "choices": choices, "usage": usage})

"""A loopback server that models a hosted model's prefix cache and latency. Its replies are filler."""

import asyncio
import itertools
import re
from contextlib import asynccontextmanager

from aiohttp import web

FIRST_BYTE_SECONDS = 0.3
PREFILL_TOKENS_A_SECOND = 5000
DECODE_TOKENS_A_SECOND = 60
SLOWDOWN_FOR_EACH_OTHER_SEQUENCE = 0.01
BLOCK_TOKENS = 16
REASONING_TOKENS = 120
PREDICTION_TOKENS = 45


class SimulatedServer:
    """A prefix can be reused, in whole blocks, only once the request that brought it has read it."""

    def __init__(self, tokenizer, prediction_tokens=PREDICTION_TOKENS):
        self._tokenizer = tokenizer
        self._prediction_tokens = prediction_tokens
        self._blocks = set()
        self._samples = itertools.count()
        self._decoding = 0

    @asynccontextmanager
    async def listening(self):
        app = web.Application()
        app.router.add_post("/v1/chat/completions", self._complete)
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            yield f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        finally:
            await runner.cleanup()

    async def _complete(self, request):
        body = await request.json()
        prompt = "".join(f"<{message['role']}>{message['content']}" for message in body["messages"])
        tokens = self._tokenizer.encode(prompt).ids
        blocks = [
            tuple(tokens[end - BLOCK_TOKENS : end]) for end in range(BLOCK_TOKENS, len(tokens), BLOCK_TOKENS)
        ]
        prefixes = list(itertools.accumulate(blocks, lambda before, block: hash((before, block))))
        cached = BLOCK_TOKENS * sum(prefix in self._blocks for prefix in prefixes)
        await asyncio.sleep(FIRST_BYTE_SECONDS + (len(tokens) - cached) / PREFILL_TOKENS_A_SECOND)
        self._blocks.update(prefixes)

        texts = ["A" if "logprobs" in body else self._reply(prompt) for _ in range(body.get("n", 1))]
        lengths = [len(self._tokenizer.encode(text).ids) for text in texts]
        self._decoding += len(texts)
        await asyncio.sleep(0.01)  # Requests that were sent together are all counted.
        slowdown = 1 + SLOWDOWN_FOR_EACH_OTHER_SEQUENCE * (self._decoding - 1)
        await asyncio.sleep(max(lengths) * slowdown / DECODE_TOKENS_A_SECOND - 0.01)
        self._decoding -= len(texts)
        usage = {
            "prompt_tokens": len(tokens),
            "prompt_tokens_details": {"cached_tokens": cached},
            "completion_tokens": sum(lengths),
        }
        logprobs = (
            {"content": [{"top_logprobs": [{"token": "A", "logprob": 0}]}]} if "logprobs" in body else None
        )
        choices = [{"message": {"content": text}, "logprobs": logprobs} for text in texts]
        return web.json_response({"choices": choices, "usage": usage})

    def _reply(self, prompt):
        page, _, job = prompt.rpartition("# Your job\n")
        if job.startswith("Predict"):
            return f"<predicted_state>{' word' * self._prediction_tokens}</predicted_state>"
        if job.startswith("Judge"):
            return f"{' word' * REASONING_TOKENS} <verdict>A</verdict>"
        # Five elements with five names, so that no two of them are merged.
        ids = list({name: bid for bid, name in re.findall(r"\[(\d+)\] \w+ ('.+?')", page)}.values())
        return f"{' word' * REASONING_TOKENS} <action>click('{ids[next(self._samples) % 5]}')</action>"

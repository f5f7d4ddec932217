"""OpenAI, and servers that speak its API, through the `openai` SDK."""

import asyncio
import os
import re
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from hashlib import sha256
from typing import Any

import openai

from agent.errors import SetupError, TransientModelError
from agent.models.messages import Completion, Request
from agent.models.served import ServedBackend, read_completion
from agent.models.settings import ModelSettings

_CHECK_SECONDS = 15
_CACHES_AT_BREAKPOINTS = re.compile(r"gpt-(5\.([6-9]|\d\d)|[6-9])")


class OpenAIBackend(ServedBackend):
    def __init__(self, settings: ModelSettings) -> None:
        vllm = settings.provider == "vllm"
        prefix = "VLLM" if vllm else "OPENAI"
        url = settings.base_url or os.environ.get(f"{prefix}_BASE_URL", "").strip()
        key_variable = settings.api_key_env or f"{prefix}_API_KEY"
        key = os.environ.get(key_variable, "").strip()
        if not key and (settings.api_key_env or not (url or vllm)):
            raise SetupError(
                f"{settings.name} needs a key: set {key_variable}. For a server of your own, set "
                f"{prefix}_BASE_URL. models=local needs neither."
            )
        super().__init__(settings, key, key_variable)
        self._client = openai.AsyncOpenAI(
            api_key=key or "none",
            base_url=url or ("http://localhost:8000/v1" if vllm else "https://api.openai.com/v1"),
            max_retries=0,
            timeout=None,
        )
        # Qwen3 thinks by default, which spends a short reply on the thinking block.
        self._extra: dict[str, Any] = {"chat_template_kwargs": {"enable_thinking": False}} if vllm else {}
        if _CACHES_AT_BREAKPOINTS.match(settings.name):
            self._cache_marker = {"prompt_cache_breakpoint": {"mode": "explicit"}}
            self._extra["prompt_cache_options"] = {"mode": "explicit"}
        self._llama_slots: AbstractAsyncContextManager[None] | None = None

    async def check(self) -> str | None:
        try:
            listing = await self._client.get("/models", cast_to=object, options={"timeout": _CHECK_SECONDS})
        except openai.APIConnectionError:
            address = self._client.base_url.copy_with(userinfo=b"")
            raise SetupError(
                f"No server answers for {self.settings.name} at {address}. Start it, or correct the base URL."
            ) from None
        except openai.APIError:
            return None
        models = listing.get("data") or [] if isinstance(listing, dict) else []
        if len(models) == 1 and models[0].get("owned_by") == "llamacpp":
            await self._adapt_to_llama_server()
            return str(models[0]["id"])
        return self.settings.name if any(model.get("id") == self.settings.name for model in models) else None

    async def _adapt_to_llama_server(self) -> None:
        # Its default samplers would narrow the candidates.
        self._extra |= {"top_k": 0, "min_p": 0}
        properties = await self._client.get(str(self._client.base_url.join("../props")), cast_to=object)
        assert isinstance(properties, dict)
        self._llama_slots = asyncio.Semaphore(properties["total_slots"])

    async def complete(self, request: Request) -> Completion:
        if self._llama_slots:
            # Asked for several choices, llama-server counts the tokens of the first alone.
            request = replace(request, n=1)
        async with self._llama_slots or nullcontext():
            return await super().complete(request)

    def _parameters(self, request: Request) -> dict[str, Any]:
        parameters = super()._parameters(request)
        shared = "".join(message.content[: message.shared] for message in request.messages)
        if shared and self._client.base_url.host == "api.openai.com":
            # Sends one step's requests to the machine that holds its page.
            parameters["prompt_cache_key"] = sha256(shared.encode(errors="replace")).hexdigest()
        return parameters

    async def _send(self, parameters: dict[str, Any]) -> Completion:
        body = parameters | self._extra | self.settings.extra_body
        try:
            reply = await self._client.post("/chat/completions", body=body, cast_to=object)
        except ValueError:
            raise TransientModelError(f"{self.settings.name} sent a reply that is not JSON") from None
        return read_completion(reply, self.settings.name)

    async def close(self) -> None:
        await self._client.close()

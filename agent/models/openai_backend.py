"""OpenAI, and servers that speak its API, through the `openai` SDK."""

import asyncio
import os
import re
from collections.abc import Collection
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from hashlib import sha256
from typing import Any

import openai

from agent.errors import SetupError, TransientModelError
from agent.models.gbnf import as_gbnf
from agent.models.messages import Completion, Request
from agent.models.served import ServedBackend, key_in, read_completion
from agent.models.settings import ModelSettings, clean_url

_OPENAI = "https://api.openai.com/v1"
_CHECK_SECONDS = 15
_UNREADABLE = (openai.APIError, LookupError, TypeError, ValueError)
_LLAMA_DEFAULT_SLOTS = 4
_TINY_PARAMETERS = 2e9
_CACHES_AT_BREAKPOINTS = re.compile(r"gpt-(5\.([6-9]|\d\d)|[6-9])")


class OpenAIBackend(ServedBackend):
    def __init__(self, settings: ModelSettings) -> None:
        vllm = settings.provider == "vllm"
        url, key, key_variable = _address_and_key(settings)
        super().__init__(settings, key, key_variable)
        self._client = openai.AsyncOpenAI(
            api_key=key or "none",
            base_url=url,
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
            models = {model["id"]: model for model in (await self._get("models"))["data"]}
        except openai.APIConnectionError:
            address = self._client.base_url.copy_with(userinfo=b"")
            raise SetupError(
                f"No server answers for {self.settings.name} at {address}. Start it, or correct the base URL."
            ) from None
        except _UNREADABLE as error:
            # A probe may give the model another name, so a passing fault must not lead to one.
            if isinstance(error, openai.APIStatusError) and error.status_code in (429, 500, 502, 503, 504):
                raise self._translated(error) from None
            return None
        if [model.get("owned_by") for model in models.values()] == ["llamacpp"]:
            await self._adapt_to_llama_server(*models.values())
            return str(*models)
        return self.settings.name if self.settings.name in models else None

    async def _adapt_to_llama_server(self, model: dict[str, Any]) -> None:
        if (
            self.settings.prompt is None
            and 0 < (model.get("meta") or {}).get("n_params", 0) < _TINY_PARAMETERS
        ):
            self.settings = self.settings.model_copy(update={"prompt": "brief"})
        # Its default samplers would narrow the candidates.
        self._extra |= {"top_k": 0, "min_p": 0}
        try:
            slots = (await self._get("../props"))["total_slots"]
        except _UNREADABLE:  # A proxy may forward only /v1.
            slots = _LLAMA_DEFAULT_SLOTS
        self._llama_slots = asyncio.Semaphore(slots)

    async def _get(self, path: str) -> Any:
        url = str(self._client.base_url.join(path))
        return await self._client.get(url, cast_to=object, options={"timeout": _CHECK_SECONDS})

    async def complete(self, request: Request) -> Completion:
        if self._llama_slots:
            # Asked for several choices, llama-server counts the tokens of the first alone.
            request = replace(request, n=1)
        async with self._llama_slots or nullcontext():
            return await super().complete(request)

    def _parameters(self, request: Request, refused: Collection[str]) -> dict[str, Any]:
        parameters = super()._parameters(request, refused)
        shared = "".join(message.content[: message.shared] for message in request.messages)
        if shared and self._client.base_url.host == "api.openai.com":
            # Sends one step's requests to the machine that holds its page.
            parameters["prompt_cache_key"] = sha256(shared.encode(errors="replace")).hexdigest()
        # A grammar would only hamper a model that is able to follow full prompts.
        if request.pattern and self.settings.brief:
            if self._llama_slots:
                parameters["grammar"] = as_gbnf(request.pattern)
            elif self.settings.provider == "vllm":
                parameters["structured_outputs"] = {"regex": request.pattern}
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


def _address_and_key(settings: ModelSettings) -> tuple[str, str, str]:
    """Also gives what to tell the user to check if the key is refused."""
    prefix, default = (
        ("VLLM", "http://localhost:8000/v1") if settings.provider == "vllm" else ("OPENAI", _OPENAI)
    )
    try:
        usual = clean_url(os.environ.get(f"{prefix}_BASE_URL", "").strip() or default)
    except ValueError as error:
        raise SetupError(f"{prefix}_BASE_URL is {error}.") from None
    url = settings.base_url or usual
    if prefix == "OPENAI" and url not in (usual, _OPENAI) and not settings.api_key_env:
        # OPENAI_API_KEY was not meant for this server.
        return url, "", "the role's api_key_env, which must name the variable with this server's key"
    variable = settings.api_key_env or f"{prefix}_API_KEY"
    key = key_in(variable)
    if not key and (settings.api_key_env or url == _OPENAI):
        raise SetupError(
            f"{settings.name} needs a key: set {variable}. For a server of your own, set "
            f"{prefix}_BASE_URL. models=local needs neither."
        )
    return url, key, variable

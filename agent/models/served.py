"""OpenAI's chat format, which both the `openai` SDK and litellm speak: requests, replies and failures."""

import asyncio
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import time
from typing import Any

import openai

from agent.errors import ContextOverflowError, ModelError, RateLimitError, SetupError, TransientModelError
from agent.models.messages import Completion, Message, Request
from agent.models.settings import ModelSettings
from agent.records import Usage

_OVERFLOW = re.compile(
    r"context.?(length|size|window)|maximum model length|prompt is too long|too many (input )?tokens"
    r"|input token count|`inputs` tokens",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(
    r"api.?key.{0,20}(not valid|invalid|expired)|(invalid|incorrect).{0,4}api.?key", re.IGNORECASE
)
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(invalid|unknown) model|not a valid model|model\b.{0,80}(not found|not exist)",
    re.IGNORECASE,
)
# Parameters that some servers refuse and that a request can do without.
_DISPENSABLE = {
    "logprobs": r"logprobs",
    "seed": r"\bseed\b",
    "top_p": r"top_p",
    "temperature": r"temperature",
    "max_completion_tokens": r"(unrecognized|unsupported|unknown|extra).*max_completion_tokens",
    # Servers word this one in too many ways, so it is tried whatever the complaint.
    "n": "",
}


class ServedBackend(ABC):
    def __init__(self, settings: ModelSettings, key: str | None, key_variable: str) -> None:
        self.settings = settings
        self._key = key
        self._key_variable = key_variable
        self._refused: set[str] = set()
        self._cache_marker: dict[str, Any] = {}
        """For a provider that caches a prefix only where it is told to."""

    @abstractmethod
    async def _send(self, parameters: dict[str, Any]) -> Completion:
        """Make one request. Failures are the `openai` SDK's errors."""

    async def complete(self, request: Request) -> Completion:
        suspects: list[str] = []
        while True:
            parameters = self._parameters(request, {*self._refused, *suspects})
            try:
                # The SDK's timeout is per read, so a server that trickles could outlast it.
                async with asyncio.timeout(self.settings.timeout):
                    completion = await self._send(parameters)
            except TimeoutError:
                raise TransientModelError(
                    f"{self.settings.name} gave no reply in {self.settings.timeout:g} s"
                ) from None
            except openai.APIError as error:
                refused = _refused_parameter(error, parameters)
                if refused is None:
                    raise self._translated(error) from None
                suspects.append(refused)
            else:
                # Only a success shows that a parameter was to blame: an error may just quote the request.
                self._refused.update(suspects[-1:])
                return completion

    def _parameters(self, request: Request, refused: Collection[str]) -> dict[str, Any]:
        parameters: dict[str, Any] = {
            "model": self.settings.name,
            "messages": [
                {"role": message.role, "content": self._content(message)} for message in request.messages
            ],
            "max_completion_tokens": request.max_tokens,
            "temperature": request.temperature,
        }
        if request.temperature > 0:
            parameters["top_p"] = request.top_p
            # Some models refuse even n=1, and vLLM refuses n at temperature 0.
            if request.n > 1:
                parameters["n"] = request.n
        if request.seed is not None:
            parameters["seed"] = request.seed
        if request.top_logprobs and "logprobs" not in refused:
            parameters |= {"logprobs": True, "top_logprobs": request.top_logprobs}
        if "max_completion_tokens" in refused:
            parameters["max_tokens"] = request.max_tokens
        return {name: value for name, value in parameters.items() if name not in refused}

    def _content(self, message: Message) -> str | list[dict[str, Any]]:
        if not (self._cache_marker and message.shared):
            return message.content
        shared, own = message.content[: message.shared], message.content[message.shared :]
        return [{"type": "text", "text": shared, **self._cache_marker}, {"type": "text", "text": own}]

    def _translated(self, error: openai.APIError) -> Exception:
        status = getattr(error, "status_code", None)
        # Servers echo keys, whole or in part.
        detail = re.sub(r"sk-[\w*-]{6,}", "[key]", error.message.replace(self._key or "\0", "[key]"))[:500]
        name = self.settings.name
        if (
            status == 401
            or (status == 403 and not re.search("moderat|flagged", detail))
            or _BAD_KEY.search(detail)
        ):
            return SetupError(f"The key for {name} was refused. Check {self._key_variable}. ({detail})")
        if status == 402 or "insufficient_quota" in detail:
            return SetupError(
                f"The account behind {name} is out of credit. Top it up and run again. ({detail})"
            )
        if status == 404 or (status == 400 and _UNKNOWN_MODEL.search(detail)):
            return SetupError(
                f"The server has no model {name}. Check the role's name and base_url. ({detail})"
            )
        # OpenAI calls it a rate limit when one request is larger than a whole minute's allowance.
        if status == 413 or ("Request too large" in detail if status == 429 else _OVERFLOW.search(detail)):
            return ContextOverflowError(f"{name}: {detail}")
        # A 200 that is an error has a garbled body.
        if status is None or status in (200, 408, 409, 429) or status >= 500:
            response = getattr(error, "response", None)
            headers = getattr(error, "litellm_response_headers", None) or getattr(response, "headers", {})
            return (RateLimitError if status == 429 else TransientModelError)(
                f"{name}: {detail}", retry_after(headers)
            )
        return ModelError(f"{name}: {detail}")


def _refused_parameter(error: openai.APIError, parameters: Mapping[str, Any]) -> str | None:
    explained = any(cause.search(error.message) for cause in (_OVERFLOW, _BAD_KEY, _UNKNOWN_MODEL))
    if getattr(error, "status_code", None) not in (400, 422) or explained:
        return None
    for name, complaint in _DISPENSABLE.items():
        if name in parameters and re.search(complaint, error.message, re.IGNORECASE):
            return name
    return None


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that a server asked us to wait, or 0."""
    with suppress(ValueError):
        return max(0.0, float(headers.get("retry-after-ms", "")) / 1000)
    with suppress(ValueError):
        return max(0.0, float(headers.get("retry-after", "")))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time())
    return 0


def read_completion(body: Any, model: str) -> Completion:
    """`body` is the decoded JSON of a reply, and `model` the name to use if it gives none."""
    try:
        choices = body["choices"]
        tokens = (choices[0].get("logprobs") or {}).get("content")
        likeliest = tokens[0].get("top_logprobs") if tokens else None
        counts = body.get("usage") or {}
        return Completion(
            texts=[_text(choice["message"].get("content") or "") for choice in choices],
            model=body.get("model") or model,
            usage=Usage(
                prompt_tokens=counts.get("prompt_tokens"),
                cached_tokens=(counts.get("prompt_tokens_details") or {}).get("cached_tokens"),
                completion_tokens=counts.get("completion_tokens"),
                reasoning_tokens=(counts.get("completion_tokens_details") or {}).get("reasoning_tokens"),
            ),
            first_token_logprobs={top["token"]: top["logprob"] for top in likeliest} if likeliest else None,
        )
    except LookupError, TypeError, AttributeError, ValueError:
        raise TransientModelError(f"{model} sent no chat completion, but: {str(body)[:200]}") from None


def _text(content: str | list[dict[str, Any]]) -> str:
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def key_in(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise SetupError(
            f"{variable} holds a character that no key has, perhaps an invisible one. Set it again."
        )
    return key

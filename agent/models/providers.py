"""From a role's settings to a model. Each provider's libraries are imported only when it is used."""

from pathlib import Path

from agent.errors import SetupError
from agent.models.cache import ReplyCache
from agent.models.client import Model
from agent.models.messages import Backend
from agent.models.settings import ModelSettings


def connect(settings: ModelSettings, role: str, cache: Path | None = None) -> Model:
    return Model(lambda: _backend(settings, role), settings, role, ReplyCache(cache) if cache else None)


def _backend(settings: ModelSettings, role: str) -> Backend:
    match settings.provider:
        case "openai" | "vllm":
            from agent.models.openai_backend import OpenAIBackend

            return OpenAIBackend(settings)
        case "litellm":
            from agent.models.litellm_backend import LiteLLMBackend

            return LiteLLMBackend(settings)
        case "local":
            from agent.models.local import LocalBackend

            return LocalBackend(settings.name, settings.adapter)
        case "cross_encoder":
            raise SetupError(f"A cross-encoder cannot write text, which is needed of the {role} here.")

"""Every other provider, through litellm."""

import os
from dataclasses import replace
from importlib import import_module
from typing import Any

from agent.errors import SetupError
from agent.models.messages import Completion
from agent.models.served import ServedBackend, key_in, read_completion
from agent.models.settings import ModelSettings


class LiteLLMBackend(ServedBackend):
    def __init__(self, settings: ModelSettings) -> None:
        key = key_in(settings.api_key_env or "")
        if settings.api_key_env and not key:
            raise SetupError(f"{settings.name} needs a key: set {settings.api_key_env}.")
        super().__init__(settings, key, settings.api_key_env or "the provider's key variable")
        self._litellm = _import_litellm()
        if "claude" in settings.name or "anthropic" in settings.name:
            self._cache_marker = {"cache_control": {"type": "ephemeral"}}

    async def check(self) -> None:
        """Providers have no common way to check a key, so that is left to a probe."""
        name = self.settings.name
        try:
            self._litellm.get_llm_provider(name, api_base=self.settings.base_url)
        except self._litellm.BadRequestError:
            raise SetupError(f"litellm knows no provider for {name}. Write it as provider/model.") from None
        missing = self._litellm.validate_environment(name, api_key=self._key or None)["missing_keys"]
        if not self.settings.base_url and len(missing) == 1 and missing[0].endswith("_API_KEY"):
            raise SetupError(f"{name} needs a key: set {missing[0]}.")

    async def _send(self, parameters: dict[str, Any]) -> Completion:
        reply = await self._litellm.acompletion(
            **parameters | self.settings.extra_body,
            api_base=self.settings.base_url,
            api_key=self._key or None,
            max_retries=0,
            timeout=self.settings.timeout,
        )
        completion = read_completion(reply.model_dump(warnings=False), self.settings.name)
        # litellm reports 0 for a model whose price it lacks.
        cost = reply._hidden_params.get("response_cost") or None
        return replace(completion, usage=completion.usage.model_copy(update={"cost": cost}))

    async def close(self) -> None:
        await self._litellm.close_litellm_async_clients()


def _import_litellm() -> Any:
    # Otherwise importing it loads .env and fetches prices, which could then change during a run.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    try:
        litellm: Any = import_module("litellm")
    except ModuleNotFoundError:
        raise SetupError(
            "This provider needs the litellm extra. In the checkout: pip install -e '.[litellm]'"
        ) from None
    litellm.suppress_debug_info = True
    return litellm

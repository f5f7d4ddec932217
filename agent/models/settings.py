"""How one role's model is named, reached and prompted."""

import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    HttpUrl,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_serializer,
    field_validator,
    model_validator,
)

from agent.places import located
from agent.settings import Settings

NOT_DECIDING = ("base_url", "api_key_env", "timeout", "attempts", "max_requests", "price")
"""Where a model is found, and how patiently it is asked, cannot change a reply."""
BRIEF_PAGE_TOKENS = 600
TRAINING_RECORD = "training.json"
"""In each folder that `harness.train` makes: the settings, the log, and the states that were learned from."""

_CREDENTIAL = re.compile(r"key|secret|password|credential|auth|headers|token$", re.IGNORECASE)


def _masked(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        name: "***" if _CREDENTIAL.search(name) else _masked(value) if isinstance(value, dict) else value
        for name, value in fields.items()
    }


def clean_url(typed: str) -> str:
    url = typed.strip().rstrip("/")
    url = url if "://" in url else f"http://{url}"
    try:
        HttpUrl(url)
    except ValidationError:
        raise ValueError("not an address such as http://localhost:8000/v1") from None
    return url


class Price(Settings):
    """Dollars per million tokens."""

    prompt: NonNegativeFloat
    completion: NonNegativeFloat
    cached: NonNegativeFloat | None = None
    """The prompt price, if left out."""


class ModelSettings(Settings):
    provider: Literal["openai", "vllm", "litellm", "local", "cross_encoder"]
    name: str
    """As the provider knows it. For `local` and `cross_encoder`, a Hugging Face id or a folder."""
    base_url: str | None = None
    """Defaults to OPENAI_BASE_URL for `openai`, and to VLLM_BASE_URL or localhost:8000 for `vllm`."""
    api_key_env: str | None = None
    """The variable that holds the key, if not the provider's usual one. Keys never go in config."""
    adapter: str | None = None
    """A LoRA folder, for `local` and `cross_encoder`."""
    state_adapter: str | None = None
    """A cross-encoder's LoRA for candidates that come with predictions. Others get `adapter`."""
    vote_weight: NonNegativeFloat = 0
    """A cross-encoder's odds for a candidate are multiplied by its votes, raised to this power."""
    prompt: Literal["full", "brief"] | None = None
    """`brief` suits tiny models: worked examples, no reasoning. It is the default for `local`."""
    trained: bool | None = None
    """Whether `harness.train` made it, so that it is prompted as it was then. A folder shows that itself."""
    page_tokens: PositiveInt | None = None
    """The most of a page that this model is shown. Defaults to 8,000, or 600 with brief prompts."""
    max_tokens: PositiveInt | None = None
    """Replaces the role's own limit on a reply. Models that think need a high one."""
    price: Price | None = None
    """For a model whose price Forelook does not know."""
    timeout: PositiveFloat = 180
    """Seconds for one request to a server."""
    attempts: PositiveInt = 6
    """Tries at a request that fails in a way that may pass."""
    max_requests: PositiveInt = 64
    """Requests in flight at once."""
    extra_body: dict[str, Any] = {}  # noqa: RUF012
    """Further fields for each request, such as `reasoning_effort`."""

    @field_validator("base_url")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        return url and clean_url(url)

    @field_validator("api_key_env")
    @classmethod
    def _is_no_key(cls, name: str | None) -> str | None:
        if name and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise ValueError("give the name of an environment variable, in capitals, and not the key itself")
        return name

    @model_validator(mode="after")
    def _adapter_is_loaded(self) -> Self:
        if self.adapter and self.provider not in ("local", "cross_encoder"):
            raise ValueError(
                "only provider=local or cross_encoder loads an adapter; give a served one's name as `name`"
            )
        if (self.state_adapter or self.vote_weight) and self.provider != "cross_encoder":
            raise ValueError("only provider=cross_encoder has a state_adapter or a vote_weight")
        return self

    @field_serializer("extra_body", when_used="json")
    def _without_credentials(self, extra: dict[str, Any]) -> dict[str, Any]:
        return _masked(extra)

    @property
    def brief(self) -> bool:
        return self.prompt == "brief" if self.prompt else self.provider == "local"

    @property
    def deciding(self) -> dict[str, Any]:
        """Those that can change a reply."""
        return self.model_dump(mode="json", exclude={*NOT_DECIDING})

    @property
    def training_record(self) -> Path | None:
        record = located(self.adapter or self.name) / TRAINING_RECORD
        return record if record.is_file() else None

    @property
    def is_trained(self) -> bool:
        return bool(self.training_record) if self.trained is None else self.trained

    @property
    def page_budget(self) -> int:
        return self.page_tokens or (BRIEF_PAGE_TOKENS if self.brief else 8000)

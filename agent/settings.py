"""The base of every block of configuration."""

from pathlib import Path

from pydantic import BaseModel, BeforeValidator, ConfigDict

AsList = BeforeValidator(lambda given: [given] * bool(given) if isinstance(given, str | Path) else given)
"""`key=a` means `key=[a]`, and `key=` means `key=[]`."""


class Settings(BaseModel):
    """Immutable, and refuses keys that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

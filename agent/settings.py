"""The base of every block of configuration."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Immutable, and refuses keys that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

"""The building blocks of WebArena's task format."""

import difflib
import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    JsonValue,
    StringConstraints,
    model_validator,
)

OR = " |OR| "
PLACEHOLDER = re.compile(r"__[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*__")


class Part(BaseModel):
    """An object in a task file. Unknown keys pass as the author's notes, unless they look misspelt."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        given = {key: value for key, value in data.items() if value is not None}
        absent = cls.model_fields.keys() - data.keys()
        for key in sorted(given.keys() - cls.model_fields.keys()):
            if meant := difflib.get_close_matches(key.lower(), absent, n=1, cutoff=0.92):
                raise ValueError(f"{key!r} is not a field; did you mean {meant[0]!r}?")
        return given


def as_list(value: object) -> Sequence[object]:
    """A lone value stands for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


def map_text(value: JsonValue, change: Callable[[str], str]) -> JsonValue:
    """A copy with `change` applied to every string but the keys."""
    if isinstance(value, dict):
        return {key: map_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def web_address(url: str) -> str:
    if not PLACEHOLDER.match(url):
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError(f"{url!r} must start with http://, https:// or a placeholder such as __GITLAB__")
    return url


def comparable(reference: str) -> str:
    if not all(choice.strip() for choice in reference.split(OR)):
        raise ValueError("is empty, so there is nothing to compare")
    return reference


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Trimmed = Annotated[str, StringConstraints(strip_whitespace=True)]
Names = Annotated[tuple[Name, ...], BeforeValidator(as_list)]
Reference = Annotated[str, AfterValidator(comparable)]

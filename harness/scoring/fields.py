"""The building blocks of WebArena's task format."""

import difflib
import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    model_validator,
)

from harness.guard.urls import Address

SCHEMES = ("http", "https", "file")
OR = " |OR| "
PLACEHOLDER = re.compile(r"__[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*__")
_CREDENTIALS = re.compile(r"(?<=://)[^/?#\s:]*:[^/?#\s]*@")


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


def web_address(url: str) -> str:
    if not PLACEHOLDER.match(url) and (Address.of(url).scheme not in SCHEMES or "://" not in url):
        raise ValueError(f"{url!r} must be a full URL, or start with a placeholder such as __GITLAB__")
    return url


def without_password(url: str) -> str:
    return _CREDENTIALS.sub("", url)


def comparable(reference: str) -> str:
    if not all(choice.strip() for choice in reference.split(OR)):
        raise ValueError("is empty, so there is nothing to compare")
    return reference


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Trimmed = Annotated[str, StringConstraints(strip_whitespace=True)]
Names = Annotated[tuple[Name, ...], BeforeValidator(as_list)]
Reference = Annotated[str, AfterValidator(comparable)]

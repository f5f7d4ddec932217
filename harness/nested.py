"""Changing the text in nested data."""

from collections.abc import Callable
from typing import Any


def map_text(data: Any, change: Callable[[str], str]) -> Any:
    """JSON-like data with `change` applied to every string value in it."""
    if isinstance(data, dict):
        return {key: map_text(value, change) for key, value in data.items()}
    if isinstance(data, list):
        return [map_text(value, change) for value in data]
    return change(data) if isinstance(data, str) else data

"""A user's file of hints for shaped rewards."""

from collections.abc import Mapping
from pathlib import Path

import yaml

from agent.errors import SetupError
from harness.config.validation import validated
from rankers.shaping import Hints


def read_hints(file: Path | None) -> Mapping[str, Hints]:
    """By task or template, in lower case."""
    if file is None:
        return {}
    try:
        # This loader keeps a task such as 1.10 or a pattern such as `on` the text that it is.
        listed = yaml.load(file.expanduser().read_bytes(), yaml.BaseLoader)
    except (OSError, yaml.YAMLError) as error:
        raise SetupError(f"The hints in {file} cannot be read: {error}") from None
    if not isinstance(listed, dict):
        raise SetupError(f"{file} must have a task or a template as each top key, with its hints below.")
    return {task.casefold(): validated(Hints, own, [f"{file}: {task}"]) for task, own in listed.items()}

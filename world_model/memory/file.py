"""A memory's file: JSON Lines, with a heading and then one witness on each line."""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from agent.errors import SetupError
from agent.files import write_whole
from agent.records import FORMAT_VERSION, Record
from agent.records.versions import require_known_format
from world_model.memory.witness import Witness


class Heading(Record):
    format: int = FORMAT_VERSION
    learned_from: list[str]
    origins: dict[str, str] = {}  # noqa: RUF012
    """Where each site was, by its name."""


def write_memory(
    file: Path, witnesses: Iterable[Witness], learned_from: Iterable[str], origins: Mapping[str, str]
) -> int:
    """Gives the number of witnesses."""
    lines = [json.dumps(each.model_dump(exclude_defaults=True)) for each in witnesses]
    heading = Heading(learned_from=sorted(set(learned_from)), origins=dict(origins)).model_dump_json()
    write_whole(file, "\n".join([heading, *lines, ""]))
    return len(lines)


def read_memory(file: Path) -> tuple[str, dict[str, str], list[Witness]]:
    """Its name for reports, its origins and its witnesses."""
    remedy = "Make one with: python -m harness.mine recipe=memory"
    try:
        first, *lines = filter(None, map(str.strip, file.read_text("utf-8-sig").split("\n")))
        require_known_format(first, file)
        heading = Heading.model_validate_json(first)
        witnesses = [Witness.model_validate_json(line) for line in lines]
    except OSError as error:
        raise SetupError(f"The memory {file} cannot be read: {error.strerror}. {remedy}") from None
    except ValueError:
        raise SetupError(f"{file} is not a memory, or is damaged. {remedy}") from None
    digest = sha256("\n".join(lines).encode()).hexdigest()[:8]
    return f"{file.name}@{digest}, from {' and '.join(heading.learned_from)}", heading.origins, witnesses

"""Validation whose messages name the key as the user typed it, and the nearest right one."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from agent.errors import SetupError


def nearest(wrong: str, right: Iterable[str]) -> str:
    """A sentence to append, with a leading space; empty if nothing is near."""
    matches = get_close_matches(wrong.casefold(), list(right), n=1)
    return f" Did you mean {matches[0]}?" if matches else ""


def validated[M: BaseModel](schema: type[M], data: Any, where: Sequence[str] = ()) -> M:
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            path = [str(part) for part in problem["loc"]]
            key = ".".join([*where, *path])
            if problem["type"] == "extra_forbidden":
                problems.append(f"There is no setting {key}.{_suggestion(schema, where, path)}")
            elif problem["type"] == "missing":
                problems.append(f"{key} is needed: add {key}=...")
            else:
                problems.append(f"{key}: {problem['msg'].removeprefix('Value error, ')}")
        raise SetupError("\n".join(problems)) from None


def _suggestion(schema: type[BaseModel], where: Sequence[str], path: Sequence[str]) -> str:
    """The nearest key in the same block, or else a key of that name in another."""
    block = schema
    for part in path[:-1]:
        # A part that is no field is a key of a mapping, such as an arm's name.
        if field := block.model_fields.get(part):
            block = next(_schemas_in(field.annotation), block)
    prefix = "".join(f"{part}." for part in [*where, *path[:-1]])
    siblings = list(block.model_fields)
    nested = [
        f"{name}.{inner}"
        for name, field in block.model_fields.items()
        for child in _schemas_in(field.annotation)
        for inner in child.model_fields
        if inner == path[-1] and not isinstance(field.annotation, type(dict[str, str]))
    ]
    if matches := nested or get_close_matches(path[-1].casefold(), siblings, n=1):
        return f" Did you mean {prefix}{matches[0]}?"
    return f" The settings here are: {', '.join(siblings) or 'none'}."


def _schemas_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _schemas_in(argument)

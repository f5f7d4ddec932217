"""Builds a class named in config. Its constructor's annotated parameters are its settings."""

import inspect
import sys
from annotationlib import Format
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, is_dataclass
from pkgutil import resolve_name
from types import SimpleNamespace
from typing import Any, get_type_hints

from pydantic import ConfigDict, Field, create_model

from agent.errors import SetupError
from agent.settings import Settings
from harness.config.schema import Component
from harness.config.validation import validated


@dataclass(frozen=True)
class Built:
    instance: Any
    settings: Component
    """With defaults filled in and secrets masked, to be saved."""


class _Arguments(Settings):
    model_config = ConfigDict(arbitrary_types_allowed=True, protected_namespaces=())


def build(spec: Component, where: Sequence[str], supplies: Mapping[str, Callable[[], object]]) -> Built:
    """A parameter named in `supplies` is handed that thing. A value with a `_target_` is built too."""
    given = dict(spec)
    target = given.pop("_target_", None)
    factory = _imported(target, ".".join([*where, "_target_"]))
    parameters = {
        name: parameter
        for name, parameter in inspect.signature(
            factory, annotation_format=Format.FORWARDREF
        ).parameters.items()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    }
    nested = {
        name: build(given.pop(name), [*where, name], supplies)
        for name, parameter in parameters.items()
        if isinstance(given.get(name), dict)
        and "_target_" in given[name]
        and _annotation(factory, parameter) != Component  # A recipe that builds the part itself.
    }
    supplied = [name for name in parameters if name in supplies and name not in nested]
    own: dict[str, Any] = {
        name: (_annotation(factory, parameter), _default(factory, parameter))
        for name, parameter in parameters.items()
        if name not in nested and name not in supplied
    }
    arguments = validated(create_model("Arguments", __base__=_Arguments, **own), given, where)
    instance = factory(
        **dict(arguments),
        **{name: supplies[name]() for name in supplied},
        **{name: built.instance for name, built in nested.items()},
    )
    settings = arguments.model_dump(mode="json", fallback=lambda value: type(value).__name__)
    return Built(
        instance, {"_target_": target, **settings, **{name: built.settings for name, built in nested.items()}}
    )


def _imported(target: object, key: str) -> Any:
    if not isinstance(target, str):
        raise SetupError(f"{key} is needed: the import path of a class, such as my_module.MyClass.")
    try:
        found = resolve_name(target)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise SetupError(
            f"{key}: {target} cannot be imported ({error}). Its module must be installed, or be in the "
            "current folder or a --config-dir."
        ) from None
    if not callable(found):
        raise SetupError(f"{key}: {target} is not a class. Add the class's name.")
    return found


def _annotation(factory: Any, parameter: inspect.Parameter) -> Any:
    """`Any` where there is none, or where it names something that only a type checker imports."""
    if parameter.annotation is parameter.empty:
        return Any
    holder = SimpleNamespace(__annotations__={"it": parameter.annotation})
    try:
        return get_type_hints(holder, vars(sys.modules[factory.__module__]), include_extras=True)["it"]
    except NameError:
        return Any


def _default(factory: Any, parameter: inspect.Parameter) -> Any:
    for field in fields(factory) if is_dataclass(factory) else ():
        if field.name == parameter.name and field.default_factory is not MISSING:
            return Field(default_factory=field.default_factory)
    return ... if parameter.default is parameter.empty else parameter.default

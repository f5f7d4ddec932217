"""Composes config files and command-line overrides with Hydra."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException, OverrideParseException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from agent.errors import SetupError
from harness.config.groups import GROUPS, SHIPPED, choices
from harness.config.trained import with_trained
from harness.config.validation import nearest

# People type these as they are, so commas, quotes, `=` and `${...}` in them are not Hydra's syntax.
_TEXT_KEYS = {
    "out",
    "cache",
    "goal",
    "url",
    "base_url",
    "file",
    "headers_file",
    "storage_state",
    "record",
    "har",
    "binary",
    "command",
    "done",
    "name",
    "adapter",
    "state_adapter",
    "executable",
    "data",
    "base",
    "start",
    "hints",
    "before",
    "after",
    "leave_out",
    "system_file",
    "template_file",
}


def compose_config(overrides: Sequence[str], user_folders: Sequence[Path] = ()) -> dict[str, Any]:
    """The resolved config as plain data, with the chosen environment's name under `env_name`."""
    settings = _split(overrides)
    picks = {group: _pick(group, settings.pop(group), user_folders) for group in GROUPS if group in settings}
    if "env" not in picks:
        offered = ", ".join(f"+env={name}" for name in choices("env", user_folders))
        raise SetupError(f"Say which environment to run: {offered}.")
    selection = [f"{'+' * (group == 'env')}{group}={pick}" for group, pick in picks.items()]
    resolved = _composed("run", selection, user_folders)
    for arm in picks.get("arms", "").strip("[]").split(","):
        if arm and arm not in (resolved.get("arms") or ()):
            raise SetupError(f"arms/{arm}.yaml must have its own name, `{arm}:`, as its top key.")
    config = with_trained({**resolved, "env_name": picks["env"]}, settings)
    return _with_values(config, {key: text for key, text in settings.items() if key != "trained"})


def compose_recipe(
    command: str, overrides: Sequence[str], user_folders: Sequence[Path] = ()
) -> dict[str, Any]:
    """The file that `recipe=NAME` picks from the command's own group, with the other overrides applied."""
    settings = _split(overrides)
    if "recipe" not in settings:
        offered = ", ".join(f"recipe={name}" for name in choices(command, user_folders))
        raise SetupError(f"Say which recipe: {offered}.")
    name = _pick(command, settings.pop("recipe"), user_folders, "recipe")
    return _with_values(_composed("recipe", [f"+{command}={name}"], user_folders)[command], settings)


def _composed(name: str, selection: Sequence[str], user_folders: Sequence[Path]) -> Any:
    searched = ", ".join(repr(f"file://{folder.resolve()}") for folder in user_folders)
    try:
        with initialize_config_dir(str(SHIPPED), version_base="1.3"):
            config = compose(name, [f"hydra.searchpath=[{searched}]", *selection])
        return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, OSError, ValueError) as error:
        raise SetupError(f"A config file cannot be read: {error}") from None


def apply_overrides(config: dict[str, Any], overrides: Sequence[str]) -> dict[str, Any]:
    """Sets each `dotted.key=value` in `config`, and returns it."""
    return _with_values(config, _split(overrides))


def _split(overrides: Sequence[str]) -> dict[str, str]:
    settings = {}
    for override in overrides:
        key, equals, value = override.partition("=")
        if not equals:
            raise SetupError(f"{override!r} is not of the form key=value. Quote a value that has spaces.")
        # The schema decides which keys exist, so Hydra's + for a new key makes no difference.
        settings[key.lstrip("+")] = value
    return settings


def _pick(group: str, value: str, user_folders: Sequence[Path], key: str = "") -> str:
    key = key or group
    known = {name.casefold(): name for name in choices(group, user_folders)}
    names = [name.strip(" '\"").removesuffix(".yaml") for name in value.strip("[] ").split(",")]
    for name in names:
        if name.casefold() not in known:
            raise SetupError(
                f"There is no {key}={name}.{nearest(name, known.values())} "
                f"The choices are {', '.join(known.values())}; --config-dir adds your own."
            )
    if clashes := {*choices(group)} & {
        file.stem for each in user_folders for file in each.glob(f"{group}/*.yaml")
    }:
        raise SetupError(f"Forelook has its own {group}/{min(clashes)}.yaml. Give yours another name.")
    picked = list(dict.fromkeys(known[name.casefold()] for name in names))
    if group != "arms" and len(picked) > 1:
        raise SetupError(f"A run has one {key}, but {key}={value} names {len(picked)}.")
    return f"[{','.join(picked)}]" if group == "arms" else picked[0]


def _with_values(config: dict[str, Any], settings: dict[str, str]) -> dict[str, Any]:
    arms = config.get("arms", ())
    for key, text in settings.items():
        *parents, last = key.split(".")
        if parents[:1] == ["arms"] and (arm := [*parents, last][1]) not in arms:
            raise SetupError(f"{key}: this run has no arm {arm}.{nearest(arm, arms)} Add it to arms=[...].")
        if last == "api_key":
            raise SetupError(
                f"Keys stay out of config. Export it, and name its variable with {key}_env=NAME."
            )
        if not text and last in ("out", "cache"):
            raise SetupError(f"{key}= needs a folder.")
        block = config
        for parent in parents:
            if not isinstance(block.get(parent), dict):
                block[parent] = {}
            block = block[parent]
        is_text = last in _TEXT_KEYS or parents[-1:] == ["urls"]
        value = text if is_text and text != "null" else _parsed(text)
        merges = isinstance(value, dict) and isinstance(block.get(last), dict)
        block[last] = block[last] | value if merges else value
    return config


def _parsed(text: str) -> Any:
    """A value in Hydra's syntax, where `a,b` is a list. Anything else is text."""
    try:
        override = OverridesParser.create().parse_override(f"key={text}")
    except OverrideParseException, HydraException:
        return text
    return list(override.sweep_iterator()) if override.is_choice_sweep() else override.value()

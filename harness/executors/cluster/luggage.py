"""What a worker needs from the machine where the command was typed: variables, modules and files."""

import json
import os
import re
import sys
import sysconfig
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from agent.errors import SetupError
from harness.config.schema import RunConfig
from harness.nested import map_text
from harness.scoring.fields import PLACEHOLDER

MOST_BYTES = 64 * 2**20
_KNOWN_VARIABLE = re.compile(r"\w+_(API_KEY|API_BASE|API_VERSION|BASE_URL)|WA_\w+|HF_(TOKEN|ENDPOINT)")
_HEADERS_FILE = "PW_EXTRA_HEADERS"
_FILE_KEYS = ("file", "headers_file", "storage_state", "har", "system_file", "template_file")
_STORAGE_STATE = re.compile(rb'"storage_state"\s*:\s*("(?:[^"\\]|\\.)+")')
_OURS = {"agent", "world_model", "rankers", "harness"}


@dataclass(frozen=True)
class Luggage:
    """Sent as a call's argument, since Ray logs a runtime environment and shows it on command lines."""

    config: RunConfig = field(repr=False)
    variables: Mapping[str, str] = field(repr=False)
    files: Mapping[Path, bytes] = field(repr=False)
    """By absolute path. A worker keeps their layout, so that one finds another as it does here."""
    import_paths: Collection[Path]

    @classmethod
    def pack(cls, config: RunConfig, sites: Collection[str]) -> Self:
        """The config's classes must have been imported."""
        named = {key: path for key in _FILE_KEYS if (path := _file(config.env.get(key)))}
        config = config.model_copy(update={"env": config.env | {key: str(named[key]) for key in named}})
        modules = dict(_user_modules(config.model_dump(include={"env", "arms"})))
        headers = _file(os.environ.get(_HEADERS_FILE))
        remembered: list[Path] = []
        config = _with_parts(config, lambda spec: _with_whole_paths(spec, remembered))
        files = _read([*named.values(), *remembered, *modules, *config.ray.files, *filter(None, [headers])])
        tasks = files[named["file"]] if "file" in named else b""
        for state in {json.loads(quoted) for quoted in _STORAGE_STATE.findall(tasks)}:
            # The task file's folder is where it is looked for first.
            beside = Path(os.path.normpath(named["file"].parent / state))
            if found := _file(str(beside)) or _file(state):
                files[beside] = found.read_bytes()
        placeholders = [name.strip("_") for name in PLACEHOLDER.findall(tasks.decode(errors="replace"))]
        variables = _variables(config, [*map(str.upper, sites), *placeholders])
        if headers:
            variables[_HEADERS_FILE] = str(headers)
        return cls(config, variables, files, set(modules.values()))

    def unpack(self, root: Path) -> RunConfig:
        """Changes this process's variables and import path. Gives the config as it holds here."""

        def here(path: Path) -> Path:
            return root / path.relative_to(path.anchor)

        def moved(text: str) -> str:
            return str(here(Path(text))) if Path(text) in self.files else text

        for path, content in self.files.items():
            here(path).parent.mkdir(parents=True, exist_ok=True)
            here(path).write_bytes(content)
        os.environ.update(map_text(dict(self.variables), moved))
        sys.path[:0] = [str(here(path)) for path in self.import_paths]
        config = _with_parts(self.config, lambda spec: map_text(spec, moved))
        return config.model_copy(update={"env": map_text(config.env, moved)})


def _with_parts(config: RunConfig, change: Callable[[Any], Any]) -> RunConfig:
    arms = {
        name: arm.model_copy(update={"world_model": change(arm.world_model), "ranker": change(arm.ranker)})
        for name, arm in config.arms.items()
    }
    return config.model_copy(update={"arms": arms})


def _with_whole_paths(spec: Any, found: list[Path]) -> Any:
    """Adds to `found` each file that a world model or a ranker names, such as a memory."""
    if not isinstance(spec, dict):
        return spec
    named = {key: path for key in _FILE_KEYS if (path := _file(spec.get(key)))}
    found += named.values()
    return {key: str(named[key]) if key in named else _with_whole_paths(spec[key], found) for key in spec}


def _file(text: object) -> Path | None:
    path = Path(text).expanduser().resolve() if isinstance(text, str) else None
    return path if path and path.is_file() else None


def _read(paths: Collection[Path]) -> dict[Path, bytes]:
    files, size = {}, 0
    for path in (each.expanduser().resolve() for each in paths):
        if not path.exists():
            raise SetupError(f"ray.files names {path}, which does not exist.")
        for file in path.rglob("*") if path.is_dir() else [path]:
            if file.is_file() and file not in files and file.suffix != ".pyc":
                size += file.stat().st_size
                if size > MOST_BYTES:
                    raise SetupError(
                        f"With {path}, the workers would be sent over {MOST_BYTES >> 20} MB. Install it on "
                        "each node instead."
                    )
                files[file] = file.read_bytes()
    return files


def _user_modules(config: Any) -> Iterator[tuple[Path, Path]]:
    """Each module or package that was imported from the folder of a user's class, and that folder."""
    places = {name: place for name in list(sys.modules) if "." not in name and (place := _place(name))}
    installed = [Path(sysconfig.get_path(kind)).resolve() for kind in ("stdlib", "purelib", "platlib")]
    folders = {places[name].parent for name in set(_packages(config)) - _OURS if name in places}
    for folder in folders:
        if not any(map(folder.is_relative_to, installed)):
            loaded = [place for name, place in places.items() if place.parent == folder and name not in _OURS]
            yield from ((place, folder) for place in [*loaded, *folder.glob("*.py")])


def _place(name: str) -> Path | None:
    spec = getattr(sys.modules[name], "__spec__", None)
    if spec is None:
        return None
    place = next(iter(spec.submodule_search_locations or ()), spec.origin if spec.has_location else None)
    return Path(place).resolve() if place else None


def _packages(config: Any) -> Iterator[str]:
    if isinstance(config, dict):
        if target := config.get("_target_"):
            yield re.split(r"[.:]", target)[0]
        for value in config.values():
            yield from _packages(value)


def _variables(config: RunConfig, sites: Collection[str]) -> dict[str, str]:
    """Only those that the run may read: a cluster has no business with the user's other secrets."""
    if unset := [name for name in config.ray.variables if name not in os.environ]:
        raise SetupError(f"ray.variables names {', '.join(unset)}, which is not set. Export it first.")
    models = [*dict(config.models).values(), config.grader]
    named = {
        *config.ray.variables,
        *sites,
        *(model.api_key_env for model in models),
        *re.findall(r"\w+", str(config.env.get("secrets", ""))),
    }
    return {
        name: value for name, value in os.environ.items() if name in named or _KNOWN_VARIABLE.fullmatch(name)
    }

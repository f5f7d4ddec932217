"""What a run may change when it is resumed, and which of its episodes stand."""

import re
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import Any

from agent.errors import SetupError
from agent.models.settings import NOT_DECIDING
from agent.records.stored import EpisodeRecord
from harness.config.assembly import Assembly
from harness.config.schema import Roles
from harness.environment import Private, Task
from harness.nested import map_text
from harness.running.store import Manifest, RunFolder
from harness.scheduling import without_credentials

# How fast a run goes and where its parts are found do not change a result.
# `policy` and `judge` are compared arm by arm.
_FREE = rf"""concurrency | cache | executor | ray | deployments | policy | judge
    | limits\.(run_\w+|errors_in_a_row) | browser\.(executable|headless|screenshots)
    | (models\.\w+|grader)\.({"|".join(NOT_DECIDING)})"""
_URL_CREDENTIAL = re.compile(
    r"(://)[^/\s]+(?=@)|([?&][\w-]*(?:key|token|secret|sig|auth|password)[\w-]*=)[^&\s]+", re.IGNORECASE
)
_ABSENT = object()


def with_masked_urls(settings: Mapping[str, Any]) -> Any:
    return map_text(settings, lambda text: _URL_CREDENTIAL.sub(r"\1\2***", text))


def config_to_save(assembly: Assembly, folder: RunFolder) -> dict[str, Any]:
    """Refuses a resume whose results would not be comparable. The caller holds the folder."""
    wanted: dict[str, Any] = with_masked_urls(assembly.saved)
    for place in (wanted["env"], *wanted["deployments"].values()):
        if "reset" in place:
            place["reset"] = without_credentials(place["reset"])
    if isinstance(assembly.env, Private):
        wanted["env"] = map_text(wanted["env"], assembly.env.redact) | {"_target_": wanted["env"]["_target_"]}
    if not (folder.path / "config.yaml").exists():
        return wanted
    if not folder.started:
        raise SetupError(f"{folder.path} has a config.yaml that is not a run's. Give another out=.")
    stored = folder.config()
    merged = wanted | {"arms": stored["arms"] | wanted["arms"]}
    free = _free_keys(assembly.env, folder.manifest())
    changes = [
        f"  {key}: was {_shown(was)}, now {_shown(now)}"
        for key, was, now in _differences(stored, merged, _given(assembly), free)
    ]
    if changes:
        raise SetupError(
            "This folder holds a run with other settings:\n" + "\n".join(changes) + "\n"
            "Resume it with the same ones, or give a new out=."
        )
    return merged


def _free_keys(env: object, manifest: Manifest) -> re.Pattern[str]:
    """An environment and its bases name theirs in `free_on_resume`, such as those that choose the tasks."""
    keys = [key for kind in type(env).__mro__ for key in vars(kind).get("free_on_resume", ())]
    used = {role for roles in manifest.models.values() for role in roles}
    others = [
        *(f"env.{key}" for key in ("reset", *keys)),
        *(f"models.{role}" for role in Roles.model_fields if role not in used),
        *(f"arms.{arm}.judge" for arm, roles in manifest.models.items() if "ranker" not in roles),
    ]
    return re.compile("|".join([_FREE, *map(re.escape, others)]), re.VERBOSE)


def _given(assembly: Assembly) -> dict[str, Any]:
    """The settings that are not left to their defaults."""
    config = assembly.config
    given = config.model_dump(exclude_defaults=True)
    for arm in config.arms:
        for block, settings in (("policy", config.policy_of(arm)), ("judge", config.judge_of(arm))):
            given["arms"][arm][block] = settings.model_dump(exclude_defaults=True)
    return given


def _differences(
    was: Any, now: Any, given: Any, free: re.Pattern[str], key: str = ""
) -> Iterator[tuple[str, Any, Any]]:
    if free.fullmatch(key):
        return
    if isinstance(was, dict) and isinstance(now, dict):
        given = given if isinstance(given, dict) else {}
        # A setting that the run's release did not have is taken to have been at its default.
        chosen = {name for name, value in given.items() if value != {}}
        added = [] if key == "arms" else [name for name in now if name not in was and name in chosen]
        for name in [*was, *added]:
            inner = f"{key}.{name}" if key else name
            yield from _differences(
                was.get(name, _ABSENT), now.get(name, _ABSENT), given.get(name), free, inner
            )
    elif was != now:
        yield key, was, now


def _shown(value: Any) -> str:
    return "not set" if value is _ABSENT else repr(value)


def manifest_to_save(
    assembly: Assembly, folder: RunFolder, names: Mapping[str, str], chromium: str
) -> Manifest:
    """Refuses a resume on other models."""
    earlier = folder.manifest().models if folder.started else {}
    if earlier:
        folder.manifest().require_models(names, "Give a new out=.")
    models = {arm: {role: names[role] for role in roles} for arm, roles in assembly.roles.items()}
    versions = {package: version(package) for package in ("forelook", "playwright")} | {"chromium": chromium}
    return Manifest(env=assembly.config.env_name, models=earlier | models, versions=versions)


def standing(
    episodes: Sequence[EpisodeRecord], tasks: Sequence[Task], arms: Sequence[str], can_reset: bool
) -> list[EpisodeRecord]:
    """The episodes that are not played again: all but those that ended in an error.

    One that lacks only its grader's verdict stands too, since `harness.rescore` completes it.
    """
    digests = {task.id: task.digest for task in tasks}
    if edited := sorted(
        {each.task for each in episodes if digests.get(each.task, each.digest) != each.digest}
    ):
        raise SetupError(
            f"These tasks were edited after this run played them: {', '.join(edited)}. Give a new out=."
        )
    played = {(episode.arm, episode.task) for episode in episodes}
    unplayed = any((arm, task.id) not in played for arm in arms for task in tasks)
    # A writer that always fails would use up every reset made by hand, so it waits until the rest are done.
    deferred = {task.id for task in tasks if task.access == "write"} if unplayed and not can_reset else set()
    return [episode for episode in episodes if not episode.error or episode.score or episode.task in deferred]

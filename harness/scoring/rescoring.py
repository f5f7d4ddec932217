"""Copies a run, with each episode's evidence judged again."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError
from rich.console import Console

from agent.concurrency import all_of
from agent.errors import SetupError
from agent.models.providers import connect
from agent.models.settings import ModelSettings
from agent.records.accounts import reporting_to
from agent.records.stored import EpisodeRecord, SpanRecord
from agent.settings import Settings
from harness.config.compose import apply_overrides
from harness.config.validation import validated
from harness.reporting.figures.run import webarena_evidence
from harness.reporting.publish import publish
from harness.running.resume import with_masked_urls
from harness.running.store import RunFolder
from harness.scoring.evaluator import Evaluator, UngradedError
from harness.scoring.evidence import Evidence, ProfileName
from harness.terminal import plain


class RescoreSettings(Settings):
    profile: ProfileName
    grader: ModelSettings
    out: Path | None = None


async def rescore(run: Path, overrides: Sequence[str], console: Console) -> None:
    source = RunFolder(run.expanduser().resolve())
    manifest, config, before = source.manifest(), source.config(), source.episodes()
    if not any(map(_evidence, before)):
        raise SetupError(f"{run} holds no evidence to judge. Only runs of WebArena-format tasks store it.")
    own = {"profile": config["env"].get("profile", "vab"), "grader": dict(config["grader"])}
    settings = validated(RescoreSettings, apply_overrides(own, overrides))
    copy = RunFolder(_destination(source.path, settings.out))

    new_grader = any(override.lstrip("+").startswith("grader") for override in overrides)
    grader = connect(settings.grader, "grader")
    marker = _Marker(Evaluator(settings.profile, grader), keep_gradings=not new_grader)
    try:
        after = await all_of(map(marker.mark, before))
    finally:
        await grader.close()

    _copy_records(source.path, copy.path)
    with copy.appending() as append:
        for record in (*after, *marker.spans):
            append(record)
    config["env"]["profile"] = settings.profile
    config["grader"] = with_masked_urls(settings.grader.model_dump(mode="json"))
    copy.describe(config, manifest)
    publish(copy, console)
    changes = [
        f"  {new.arm}, task {new.task}: {_verdict(old)} -> {_verdict(new)}"
        for old, new in zip(before, after, strict=True)
        if _verdict(old) != _verdict(new)
    ]
    heading = f"Under the profile {settings.profile}, {len(changes)} of {len(after)} verdicts changed."
    console.print(plain("\n".join([heading, *changes])), soft_wrap=True)


@dataclass
class _Marker:
    evaluator: Evaluator
    keep_gradings: bool
    spans: list[SpanRecord] = field(default_factory=list)
    """The grader's calls, for the copy's accounts."""

    async def mark(self, episode: EpisodeRecord) -> EpisodeRecord:
        if not (evidence := _evidence(episode)):
            return episode
        if not self.keep_gradings:
            evidence = evidence.model_copy(update={"gradings": ()})
        keys = episode.model_dump(include={"arm", "task", "attempt"})
        try:
            with reporting_to(
                lambda span: self.spans.append(SpanRecord(**keys, step=episode.steps, **dict(span)))
            ):
                score = await self.evaluator.judge(evidence)
        except UngradedError as error:
            return episode.model_copy(
                update={"score": error.score, "error_cause": error.cause, "error": str(error)}
            )
        return episode.model_copy(update={"score": score, "error_cause": None, "error": None})


def _evidence(episode: EpisodeRecord) -> Evidence | None:
    """None for an episode that failed before it was scored, or that another kind of environment scored."""
    if not (stored := webarena_evidence(episode)):
        return None
    try:
        return Evidence.model_validate(stored)
    except ValidationError as error:
        raise SetupError(
            f"The evidence of {episode.arm} at task {episode.task} is damaged: {error}"
        ) from None


def _copy_records(run: Path, copy: Path) -> None:
    """Without what holds the old scores. An episode's downloads may have the same names, and are kept."""
    outdated = shutil.ignore_patterns("episodes.jsonl", "*.parquet", "report_traces", ".*")
    shutil.copytree(
        run, copy, ignore=lambda at, names: outdated(at, names) if Path(at) == run else (), dirs_exist_ok=True
    )


def _destination(run: Path, out: Path | None) -> Path:
    path = out.expanduser() if out else run.with_name(f"{run.name}-rescored-{time.strftime('%Y%m%d-%H%M%S')}")
    if path.resolve().is_relative_to(run) or (path.exists() and any(path.iterdir())):
        raise SetupError(f"out={path} must be a new folder outside the run, which is never changed.")
    return path


def _verdict(episode: EpisodeRecord) -> str:
    return "error" if episode.error else "success" if episode.success else "failure"

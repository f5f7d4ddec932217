"""One run, read for reporting. It may still be running: only its finished episodes count."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from agent.errors import SetupError
from agent.page import Page
from agent.records import SafetyEvent
from agent.records.stored import EpisodeRecord, PageRecord, SpanRecord, StepRecord, Stored
from harness.reporting.figures.accounts import Accounts
from harness.reporting.figures.pairs import all_pairs
from harness.reporting.figures.summary import Summary, summarise_arm
from harness.running.store import RunFolder
from rankers.shaping import Hints, Reward, shaped

# Inside a JSON string a quote is escaped, so no text can pass for this key.
_ATTEMPT = re.compile(rb'"attempt": ?"([^"]*)"')
_READ_BUFFER = 1 << 20


class Run:
    def __init__(self, folder: RunFolder, hints: Mapping[str, Hints] | None = None) -> None:
        self.folder, self._hints = folder, hints or {}
        self.manifest = folder.manifest()
        self.config = folder.config()
        self._attempts = Counter(episode.arm for episode in folder.read(EpisodeRecord))
        self.episodes = folder.episodes()
        self.steps_file = folder.path / "steps.jsonl"
        # Errors alone do not show whether an environment gives scores, and only `site` gives none.
        only_errors = all(episode.error for episode in self.episodes) and self.manifest.env != "site"
        self.scored = only_errors or any(episode.score for episode in self.episodes)

    @cached_property
    def accounts(self) -> Accounts:
        return Accounts(self.episodes, self.folder.read(SpanRecord))

    @cached_property
    def summary(self) -> Summary:
        played = {arm: self.played_by(arm) for arm in self.manifest.models}
        evidence = [webarena_evidence(episode) for episode in self.episodes]
        profiles = [each["profile"] for each in evidence if "profile" in each]
        return Summary(
            env=self.manifest.env,
            profile=self.config["env"].get("profile") or max(profiles, default=None),
            graders=sorted({grading["grader"] for each in evidence for grading in each.get("gradings", ())}),
            arms={
                arm: summarise_arm(
                    models, list(played[arm].values()), self.accounts, self.scored, self._attempts[arm]
                )
                for arm, models in self.manifest.models.items()
            },
            pairs=all_pairs(played) if self.scored else [],
            overhead=self.accounts.overhead.usage,
        )

    def played_by(self, arm: str) -> dict[str, EpisodeRecord]:
        return {episode.task: episode for episode in self.episodes if episode.arm == arm}

    @cached_property
    def safety_events(self) -> dict[str, list[SafetyEvent]]:
        """By attempt, for those that have any."""
        affected = [episode for episode in self.episodes if episode.safety_events]
        return {
            episode.attempt: [
                *(event for step in parsed_steps(lines) for event in step.safety),
                *episode.safety,
            ]
            for episode, lines in (self.step_lines(affected) if affected else ())
        }

    @cached_property
    def rewards(self) -> dict[str, list[Reward]]:
        """By attempt."""
        return {
            episode.attempt: self.rewards_of(episode, parsed_steps(lines))
            for episode, lines in self.step_lines(self.episodes)
        }

    def rewards_of(self, episode: EpisodeRecord, steps: Sequence[StepRecord]) -> list[Reward]:
        hints = self._hints.get(episode.task.casefold()) or self._hints.get(episode.template.casefold())
        return shaped(steps, hints)

    def step_lines(self, episodes: Sequence[EpisodeRecord]) -> Iterator[tuple[EpisodeRecord, list[bytes]]]:
        """Each episode with its lines of the steps file, unparsed, because that file can run to gigabytes.

        Only the episodes that were in flight together are ever held together.
        """
        waiting = {episode.attempt.encode(): episode for episode in episodes}
        gathered: defaultdict[bytes, list[bytes]] = defaultdict(list)
        for line in self._lines():
            found = _ATTEMPT.search(line)
            if found and (attempt := found[1]) in waiting:
                gathered[attempt].append(line)
                if len(gathered[attempt]) >= waiting[attempt].steps:
                    yield waiting.pop(attempt), gathered.pop(attempt)
        for attempt, episode in waiting.items():
            yield episode, gathered[attempt]

    def pages_and_steps(
        self, episodes: Sequence[EpisodeRecord]
    ) -> Iterator[tuple[EpisodeRecord, list[Page], list[StepRecord]]]:
        """Each episode with the whole page on which each step was decided, and any that the last led to."""
        file = self.folder.path / "pages.jsonl"
        if not file.exists():
            raise SetupError(f"{file} is missing, and the pages of the run's steps with it.")
        with file.open("rb", buffering=_READ_BUFFER) as pages:
            places: defaultdict[bytes, list[int]] = defaultdict(list)
            for line in iter(pages.readline, b""):
                if line.endswith(b"\n") and (found := _ATTEMPT.search(line)):
                    places[found[1]].append(pages.tell() - len(line))

            def page_at(place: int) -> Page | None:
                pages.seek(place)
                stored = _parsed(PageRecord, pages.readline(), file.name).page
                return stored.restored() if stored else None

            for episode, lines in self.step_lines(episodes):
                own = filter(None, map(page_at, places[episode.attempt.encode()]))
                yield episode, list(own), parsed_steps(lines)

    def _lines(self) -> Iterator[bytes]:
        if self.steps_file.exists():
            with self.steps_file.open("rb", buffering=_READ_BUFFER) as lines:
                yield from (line for line in lines if line.endswith(b"\n"))


def parsed_steps(lines: Sequence[bytes]) -> list[StepRecord]:
    return [_parsed(StepRecord, _without_prompts(line), "steps.jsonl") for line in lines]


def _without_prompts(line: bytes) -> bytes:
    """They come last, and are most of a step's bytes."""
    rest, found, _ = line.partition(b'"prompts":')
    return rest + b'"prompts":[]}' if found else line


def _parsed[S: Stored](kind: type[S], line: bytes, file: str) -> S:
    try:
        return kind.model_validate_json(line)
    except ValidationError:
        attempt = _ATTEMPT.findall(line)[0].decode()
        raise SetupError(
            f"A line of the attempt {attempt} in {file} is damaged. Mend or delete it."
        ) from None


def webarena_evidence(episode: EpisodeRecord) -> dict[str, Any]:
    """Only that of tasks in WebArena's format. Another environment's may have any shape."""
    evidence = episode.score and episode.score.evidence
    return evidence if isinstance(evidence, dict) and evidence.keys() >= {"intent", "checks"} else {}

"""One run, read for reporting. It may still be running: only its finished episodes count."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from agent.page import Page
from agent.records import SafetyEvent
from agent.records.stored import EpisodeRecord, SpanRecord, StepRecord
from harness.reporting.figures.accounts import Accounts
from harness.reporting.figures.pairs import all_pairs
from harness.reporting.figures.shaping import rewards_of
from harness.reporting.figures.summary import Summary, summarise_arm
from harness.running.attempts import parsed_steps, step_lines, stored_pages
from harness.running.store import RunFolder, latest
from rankers.shaping import Hints, Reward


class Run:
    def __init__(self, folder: RunFolder, hints: Mapping[str, Hints] | None = None) -> None:
        self.folder, self._hints = folder, hints or {}
        self.manifest = folder.manifest()
        self.config = folder.config()
        attempts = list(folder.read(EpisodeRecord))
        self._attempts = Counter(episode.arm for episode in attempts)
        self.episodes = latest(attempts)
        self.steps_file = folder.file(StepRecord)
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
            for episode, lines in step_lines(self.folder, affected)
        }

    @cached_property
    def rewards(self) -> dict[str, list[Reward]]:
        """By attempt."""
        return rewards_of(self.folder.path, self.episodes, self._hints)

    def pages_and_steps(
        self, episodes: Sequence[EpisodeRecord]
    ) -> Iterator[tuple[EpisodeRecord, list[Page], list[StepRecord]]]:
        """Each episode with the whole page on which each step was decided, and any that the last led to."""
        with stored_pages(self.folder) as pages_of:
            for episode, lines in step_lines(self.folder, episodes):
                pages = [record.page.restored() for record in pages_of(episode) if record.page]
                yield episode, pages, parsed_steps(lines)


def webarena_evidence(episode: EpisodeRecord) -> dict[str, Any]:
    """Only that of tasks in WebArena's format. Another environment's may have any shape."""
    evidence = episode.score and episode.score.evidence
    return evidence if isinstance(evidence, dict) and evidence.keys() >= {"intent", "checks"} else {}

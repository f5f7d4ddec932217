"""What the study says of one run beyond its summary: seen and unseen templates, and why episodes failed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from agent.records.stored import EpisodeRecord, StopReason
from harness.environment import Demonstrating, Task
from harness.learning.evaluating.revisit import environment_of
from harness.learning.evaluating.study.departures import Departure, departure
from harness.reporting.figures.pairs import all_pairs
from harness.reporting.figures.run import Run
from harness.reporting.formats.spreadsheets import Row

NOVELTIES = ("seen", "unseen")
_ENDINGS = {
    StopReason.ENVIRONMENT_DONE: "ended the task wrongly",
    StopReason.ANSWERED: "stopped too early",
    StopReason.STEP_LIMIT: "went on until a limit",
    StopReason.REPEATED_ACTION: "went on until a limit",
}


class Findings:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._departures = _departures(run)

    def cause(self, episode: EpisodeRecord) -> str:
        """Without a reference solution, only how it ended is known."""
        if episode.success:
            return ""
        if left := self._departures.get(episode.attempt):
            return left.cause
        return _ENDINGS.get(episode.stop_reason, episode.stop_reason.value)

    def outcomes(self) -> Iterator[Row]:
        for episode in sorted(self.run.episodes, key=lambda each: (each.arm, each.task)):
            yield {
                "arm": episode.arm,
                "task": episode.task,
                "template": episode.template,
                "novelty": episode.labels.get("template", ""),
                "success": int(episode.success),
                "steps": episode.steps,
                "cause": self.cause(episode),
            }

    def figures(self) -> dict[str, Any]:
        groups = {
            "all": self.run.episodes,
            **{
                novelty: [each for each in self.run.episodes if each.labels.get("template") == novelty]
                for novelty in NOVELTIES
            },
        }
        return {name: self._of_group(episodes) for name, episodes in groups.items() if episodes}

    def _of_group(self, episodes: Sequence[EpisodeRecord]) -> dict[str, Any]:
        played: dict[str, dict[str, EpisodeRecord]] = {arm: {} for arm in self.run.manifest.models}
        for episode in episodes:
            played[episode.arm][episode.task] = episode
        return {
            "arms": {arm: self._of_arm(list(own.values())) for arm, own in played.items() if own},
            "pairs": [pair.model_dump(mode="json", exclude={"p_holm"}) for pair in all_pairs(played)],
        }

    def _of_arm(self, episodes: Sequence[EpisodeRecord]) -> dict[str, Any]:
        left = [self._departures[each.attempt] for each in episodes if each.attempt in self._departures]
        steps = sum(each.steps for each in left)
        return {
            "episodes": len(episodes),
            "successes": sum(each.success for each in episodes),
            "right_action_offered": sum(each.offered for each in left) / steps if steps else None,
            "failures": dict(Counter(filter(None, map(self.cause, episodes))).most_common()),
        }


def _departures(run: Run) -> Mapping[str, Departure]:
    """By attempt, where the environment has solutions."""
    env = environment_of(run.folder)
    if not isinstance(env, Demonstrating):
        return {}
    return {
        episode.attempt: departure(env.demonstration(Task(episode.task)), zip(pages, steps, strict=False))
        for episode, pages, steps in run.pages_and_steps([each for each in run.episodes if not each.error])
    }

"""A run's episodes as they were decided, and as a reward model reads them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from agent.errors import SetupError
from agent.models.local import CrossEncoder
from agent.page import Page
from agent.records.stored import EpisodeRecord
from harness.learning.sources.runs import learnable, source_name
from harness.reporting.figures.run import Run
from harness.reporting.reranking.replay import Replay, replays
from harness.running.store import RunFolder
from rankers.passages import pairs
from rankers.segments import Segment, SegmentStep
from rankers.shaping import Hints, Reward, total
from world_model.effects import effect_of, foregone


@dataclass(frozen=True)
class Rollout:
    run: Run
    episode: EpisodeRecord
    steps: Sequence[Replay]
    """Those that chose an action."""
    afters: Sequence[Page | None]

    @property
    def rewards(self) -> Sequence[Reward]:
        return self.run.rewards[self.episode.attempt]

    def whole(self) -> Segment:
        """Each step's real effect stands where a state ranker expects a prediction."""
        steps = []
        for replay, after, reward in zip(self.steps, self.afters, self.rewards, strict=False):
            step, situation, chosen = replay.step, replay.situation, replay.chosen
            effect = foregone(chosen.action) or (
                effect_of(situation.page, after).text(step.goal) if after else None
            )
            query, (passage,) = pairs(situation, [replace(chosen, prediction=effect)])
            writes = [
                f"{each.method} {each.path} gave {each.status}." for each in step.network if each.is_write
            ]
            steps.append(
                SegmentStep(
                    description=situation.describe(chosen.action),
                    result="\n".join([step.result, *writes[:3]]),
                    reward=total([reward]),
                    reading=(query, passage),
                )
            )
        return Segment(attempt=self.episode.attempt, success=self.episode.verdict, steps=steps)


def rollouts(run: Run, episodes: Sequence[EpisodeRecord]) -> Iterator[Rollout]:
    for episode, pages, steps in run.pages_and_steps(episodes):
        chosen = [each for each in replays(pages, steps) if each.step.pick is not None]
        yield Rollout(run, episode, chosen, [*pages[1:], None])


def open_runs(paths: Sequence[Path], hints: Mapping[str, Hints]) -> list[Run]:
    runs = [Run(RunFolder(path), hints) for path in {path.resolve(): path for path in paths}.values()]
    for run in runs:
        if not (run.episodes and run.steps_file.exists()):
            raise SetupError(
                f"{run.folder.path} has no episode that an agent played. Name a harness.run folder."
            )
    return runs


def source_names(runs: Sequence[Run]) -> dict[str, str]:
    return {str(run.folder.path): source_name(run.manifest) for run in runs}


def by_task[T](runs: Sequence[Run], keep: Callable[[Rollout], T]) -> list[list[tuple[EpisodeRecord, T]]]:
    """Only what may be learned from. Pages are large, so `keep` says what is needed of each rollout."""
    tasks = defaultdict(list)
    for run in runs:
        for each in rollouts(run, learnable(run.folder, run.episodes, Counter())):
            episode = each.episode
            tasks[run.manifest.env, episode.task, episode.digest, episode.goal].append((episode, keep(each)))
    return [sorted(tasks[key], key=lambda entry: entry[0].attempt) for key in sorted(tasks)]


async def worths(reward_model: CrossEncoder, segments: Sequence[Segment]) -> list[float]:
    """The mean of each one's scores, so that length earns nothing. Steps that read alike are scored once."""
    readings = list(dict.fromkeys(step.reading for segment in segments for step in segment.steps))
    logits, _ = await reward_model.score(readings)
    scores = dict(zip(readings, logits, strict=True))
    return [fmean(scores[step.reading] for step in segment.steps) for segment in segments]

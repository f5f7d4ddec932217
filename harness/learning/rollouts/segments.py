"""From runs to labelled pairs of segments, and a page on which people label more."""

from collections import Counter
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import asdict, dataclass, field
from itertools import batched, combinations
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, JsonValue, NonNegativeInt
from rich.console import Console

from agent.concurrency import all_of
from agent.dataset import drafting
from agent.errors import SetupError
from agent.models.local import CrossEncoder
from agent.models.settings import ModelSettings
from agent.records import Record
from agent.settings import AsList
from harness.learning.journal import Journal, code_digest, digest_of
from harness.learning.progress import counting
from harness.learning.recipes import UserPath, opened
from harness.learning.rollouts.people import read_labels
from harness.learning.rollouts.reading import Rollout, by_task, open_runs, source_names, worths
from harness.learning.training.settings import RewardModel
from harness.reporting.figures.study import Study
from harness.reporting.hints import read_hints
from harness.reporting.sections import sections_of
from harness.reporting.tables import Table, print_table
from harness.reporting.web.page import write_page
from harness.running.store import RunFolder
from rankers import LLMJudge
from rankers.segments import KIND, Label, SegmentPair, paired
from rankers.segments.calibration import FEWEST_GOLD, Calibration, scorecard
from rankers.segments.judge import leaning


class _Leaning(Record):
    towards_first: float | None


@dataclass(kw_only=True)
class MineSegments:
    sources: Annotated[list[UserPath], AsList, Field(min_length=1)]
    out: UserPath = Path("results/segments")
    reward_model: RewardModel
    """The pairs that it is least sure of are asked first."""
    hints: UserPath | None = None
    labels: Annotated[list[UserPath], AsList] = field(default_factory=list)
    judge: ModelSettings | None = None
    ask: NonNegativeInt = 100
    """How many pairs go to the judge, and to people."""
    gold: Annotated[int, Field(ge=FEWEST_GOLD)] = 100
    """How many that people or outcomes have settled go to the judge too, to score and calibrate it."""

    async def run(self, console: Console) -> None:
        if RunFolder(self.out).started:
            raise SetupError(f"{self.out} holds a run, whose report would be lost. Give another out=.")
        runs = open_runs(self.sources, read_hints(self.hints))
        pairs = [
            pair
            for played in by_task(runs, Rollout.whole)
            for (episode, one), (_, other) in combinations(played, 2)
            if (pair := paired(episode.task, episode.goal, one, other))
        ]
        if not pairs:
            raise SetupError("No two episodes of a task went different ways for two steps. Run more arms.")
        people = read_labels(self.labels, {pair.id for pair in pairs})
        pairs = sorted((pair.labelled(*people[pair.id]) for pair in pairs), key=lambda pair: pair.id)
        unsure = await self._least_sure([pair for pair in pairs if pair.gold is None])
        notes: list[str] = []
        figures: dict[str, Any] = {}
        if self.judge:
            gold = [pair for pair in pairs if pair.gold is not None][: self.gold]
            judged, figures = await self._judged(self.judge, gold, unsure, console)
            pairs = [pair.labelled(judged[pair.id]) if pair.id in judged else pair for pair in pairs]
            notes.append(
                "{model} on {gold} gold pairs: {accuracy:.0%} right; Brier score {brier:.3f}, and "
                "{calibrated_brier:.3f} once calibrated. Its labels are model-labelled.".format(**figures)
            )
        given = Counter[str](source for pair in pairs for source in {label.source for label in pair.labels})
        used = Counter[str](pair.verdict.source for pair in pairs if pair.verdict)
        with drafting(self.out) as draft:
            statistics: JsonValue = {"pairs": len(pairs), "labels": {**given}, "judge": figures or None}
            draft.finish(KIND, pairs, source_names(runs), statistics)
        study = Study(runs)
        write_page(study, sections_of(study), RunFolder(self.out), unsure)
        notes += [
            f"{len(pairs):,} pairs, written to {self.out}",
            f"To label {len(unsure):,} more, the least sure first: {self.out / 'report.html'}#pair=1",
        ]
        rows = [[source, f"{count:,}", f"{used[source]:,}"] for source, count in given.most_common()]
        print_table(
            console, Table("Labels", ["", "pairs", "where it is the most trusted"], rows, notes=notes)
        )

    async def _least_sure(self, pairs: Sequence[SegmentPair]) -> list[SegmentPair]:
        if not self.ask:
            return []
        model = CrossEncoder(self.reward_model.name, self.reward_model.adapter)
        scores = batched(
            await worths(model, [each for pair in pairs for each in pair.segments]), 2, strict=True
        )
        margins = {pair.id: abs(first - second) for pair, (first, second) in zip(pairs, scores, strict=True)}
        return sorted(pairs, key=lambda pair: margins[pair.id])[: self.ask]

    async def _judged(
        self,
        settings: ModelSettings,
        gold: Sequence[SegmentPair],
        unsure: Sequence[SegmentPair],
        console: Console,
    ) -> tuple[dict[str, Label], dict[str, Any]]:
        """Verdicts that an earlier command paid for are not asked again."""
        _require_enough(len(gold), "people or outcomes have settled")
        async with AsyncExitStack() as stack:
            judge = LLMJudge(opened(settings, "judge", stack))
            name = await judge.model.check()
            facts = digest_of(name, settings.deciding, code_digest("rankers.segments.judge"))
            journal = Journal(self.out / f"journal-{facts}.jsonl", _Leaning)
            left = [pair for pair in (*gold, *unsure) if pair.id not in journal.by_key]
            with counting(console, "pairs", len(left)) as advance:

                async def ask(pair: SegmentPair) -> None:
                    journal.add(pair.id, _Leaning(towards_first=await leaning(judge, pair)))
                    advance("")

                await all_of(map(ask, left))
        read = {key: own for key, each in journal.by_key.items() if (own := each.towards_first) is not None}
        known = [(read[pair.id], pair.gold) for pair in gold if pair.id in read]
        _require_enough(len(known), f"{name} gave a readable verdict on")
        calibrated = Calibration(*zip(*known, strict=True))
        labels = {
            pair.id: Label(source="judge", by=name, chance=calibrated(read[pair.id]))
            for pair in unsure
            if pair.id in read
        }
        return labels, {"model": name, "gold": len(known), **asdict(scorecard(*zip(*known, strict=True)))}


def _require_enough(count: int, which: str) -> None:
    if count < FEWEST_GOLD:
        raise SetupError(f"A judge is calibrated on {FEWEST_GOLD} gold pairs or more, and {which} {count}.")

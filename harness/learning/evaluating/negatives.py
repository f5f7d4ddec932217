"""Carries out a sample of negatives on the live sites: do they run, and are they really worse?"""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

from pydantic import NonNegativeInt, PositiveInt
from rich.console import Console

from agent.actions import Action, Stop, parse_action
from agent.dataset import DataSet
from agent.errors import SetupError
from agent.files import write_whole
from agent.identity import moved
from agent.page import Page
from harness.learning.evaluating.revisit import Revisits
from harness.learning.exploring.visit import LostError, Visit, found_again
from harness.learning.progress import counting
from harness.learning.recipes import UserPath
from harness.reporting.tables import Table, print_table
from rankers.preferences.examples import KIND, Preference
from rankers.preferences.rules import AXES

_VERDICTS = ("worse", "false negative", "did not run")


@dataclass
class ExecuteNegatives:
    data: UserPath
    sample: PositiveInt = 200
    seed: NonNegativeInt = 0

    async def run(self, console: Console) -> None:
        data = DataSet(self.data, KIND)
        pairs = [(step, negative) for step in data.read(Preference) for negative in step.negatives]
        sample = random.Random(self.seed).sample(pairs, min(self.sample, len(pairs)))
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        faults = []
        async with AsyncExitStack() as stack:
            revisits = Revisits(data, stack)
            with counting(console, "negatives", len(sample)) as advance:
                for step, negative in sample:
                    verdict = "did not run"
                    with suppress(LostError):
                        async with revisits.at(step) as visit:
                            verdict = await _verdict(visit, data, step, parse_action(negative.action))
                    counts[negative.rule][verdict] += 1
                    if verdict != "worse":
                        said = data.situation(step.goal, (), step.state).describe(
                            parse_action(negative.action)
                        )
                        faults.append(
                            f"{verdict}: {step.task}, step {len(step.way)}, {negative.rule}: {said}"
                        )
                    advance(f"{len(faults)} not worse")
        total = sum(counts.values(), Counter())
        out = data.folder / "executed.json"
        write_whole(out, json.dumps({"all": total, "by_rule": counts, "faults": faults}, indent=2))
        rows = [
            [rule, *(str(row[each]) for each in _VERDICTS)]
            for rule, row in [*sorted(counts.items()), ("all", total)]
        ]
        ruled = sum((row for rule, row in counts.items() if rule in AXES), Counter())
        share = (
            f"False negatives, of those that ran: {_false_share(total):.1%}, and of the six rules' "
            f"{_false_share(ruled):.1%} (SurfPRM has 12%). Only the demonstration's own way on is tried, so "
            f"these are lower bounds. They are listed in {out}"
        )
        print_table(console, Table("Executed negatives", ["rule", *_VERDICTS], rows, notes=[share]))


def _false_share(counts: Counter[str]) -> float:
    return counts["false negative"] / max(counts["false negative"] + counts["worse"], 1)


async def _verdict(visit: Visit, data: DataSet, step: Preference, negative: Action) -> str:
    """False if the task can then be solved in no more steps, by what is left of the demonstration."""
    if not visit.may_write:
        raise SetupError(
            "Only an environment that restores itself, as Gitea and MiniWoB++ do, can run negatives."
        )
    here = data.page(step.state)
    if isinstance(negative, Stop):
        return "false negative" if await visit.succeeded(negative) else "worse"
    if (await visit.session.act(found_again(negative, here, visit.trail.end))).error:
        return "did not run"
    rest = data.steps([(step.state, step.positive.action), *step.onward])
    # The negative takes the place of the step that it equals, or else of the positive.
    taken = next((at for at, (page, action) in enumerate(rest) if moved(action, page, here) == negative), 0)
    return "false negative" if await _solves(visit, rest[:taken] + rest[taken + 1 :]) else "worse"


async def _solves(visit: Visit, steps: Sequence[tuple[Page, Action]]) -> bool:
    """Passes over steps whose page is not the one at hand, since a shortcut may have made them needless."""
    for page, action in steps:
        if await visit.episode.finished():
            break
        if isinstance(action, Stop):
            # The right answer, given where it cannot be read, is no solution.
            on_its_page = visit.trail.end.title == page.title
            return on_its_page and await visit.succeeded(action)
        if again := moved(action, page, visit.trail.end):
            await visit.session.act(again)
    return await visit.solved()

"""What the recipes share that put each step of a preference set to a model: resuming, and the bill."""

from asyncio import Semaphore
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import PositiveInt
from rich.console import Console

from agent.concurrency import all_of
from agent.dataset import DataSet, drafting, taking_turns
from agent.errors import ModelError, SetupError
from agent.records import Record, Span, Usage
from agent.records.accounts import reporting_to
from agent.settings import AsList
from agent.situation import Situation
from harness.learning.journal import Journal, digest_of
from harness.learning.mining.publishing import publish
from harness.learning.progress import counting
from harness.learning.recipes import UserPath
from rankers.preferences.examples import Preference, Split


class _Revised(Record):
    step: Preference
    usage: Usage
    calls: int


@dataclass(kw_only=True)
class Revising:
    data: UserPath
    out: UserPath
    splits: Annotated[tuple[Split, ...], AsList] = ("train", "validation", "held_out")
    """The others are left out."""
    steps: PositiveInt | None = None
    """The most to take, in a seeded order in which the sites take turns."""
    concurrency: PositiveInt = 16

    def chosen(self, data: DataSet) -> list[Preference]:
        own = ((step.site, step) for step in data.read(Preference) if step.split in self.splits)
        return list(taking_turns(own, 0))[: self.steps]

    async def revise_all(
        self,
        data: DataSet,
        steps: Sequence[Preference],
        revise: Callable[[Preference, Situation], Awaitable[Preference]],
        facts: object,
        note: str,
        console: Console,
    ) -> None:
        """Steps that an earlier command finished with the same `facts` are not paid for again."""
        if self.out.resolve() == data.folder.resolve():
            raise SetupError("out is the same folder as data, whose pairs would be lost. Give another out=.")
        key = digest_of(facts, data.description.digest)
        journal, slots = Journal(self.out / f"journal-{key}.jsonl", _Revised), Semaphore(self.concurrency)
        names = [digest_of(step.model_dump_json()) for step in steps]
        left = {name: step for name, step in zip(names, steps, strict=True) if name not in journal.by_key}
        dollars = 0.0
        with counting(console, "steps", len(left)) as advance:

            async def one(name: str, step: Preference) -> None:
                nonlocal dollars
                spans: list[Span] = []
                async with slots:
                    with reporting_to(spans.append):
                        step = await revise(step, data.situation(step.goal, step.way, step.state))
                if fault := next((span for span in spans if span.kind == "fault"), None):
                    raise ModelError(fault.error)
                used = [span.usage for span in spans if span.usage]
                journal.add(name, _Revised(step=step, usage=Usage.total(used), calls=len(used)))
                dollars += sum(usage.cost or 0 for usage in used)
                advance(f"${dollars:,.2f}")

            await all_of(one(*each) for each in left.items())
        revised = [journal.by_key[name] for name in names]
        before, after = (
            sum(len(step.negatives) for step in each) for each in (steps, [one.step for one in revised])
        )
        notes = [note, f"From {before:,} pairs to {after:,}. {_bill(revised)}"]
        with drafting(self.out, pages_of=data) as draft:
            publish(
                draft, [each.step for each in revised], data.description.sources, self.out, console, notes
            )


def _bill(revised: Sequence[_Revised]) -> str:
    usage = Usage.total(each.usage for each in revised)
    cost = "an unknown cost" if usage.cost is None else f"${usage.cost:,.2f}"
    return f"{sum(each.calls for each in revised):,} calls, {usage.known_tokens:,} tokens, {cost}."

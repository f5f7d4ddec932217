"""What the recipes share that put each step of a preference set to a model: resuming, and the bill."""

import json
from asyncio import Semaphore
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import Annotated

from pydantic import PositiveInt
from rich.console import Console

from agent.concurrency import all_of
from agent.dataset import DataSet, drafting, taking_turns
from agent.errors import SetupError
from agent.records import Record, Span, Usage
from agent.records.accounts import reporting_to
from agent.situation import Situation
from harness.learning.mining.preferences import publish
from harness.learning.progress import counting
from harness.learning.recipes import AsList, UserPath
from rankers.preferences.examples import Preference, Split


class _Revised(Record):
    number: int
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
        revise: Callable[[Preference, Situation], Awaitable[Preference]],
        facts: object,
        note: str,
        console: Console,
    ) -> None:
        """Steps that an earlier command finished with the same `facts` are not paid for again."""
        if self.out.resolve() == data.folder.resolve():
            raise SetupError("out is the same folder as data, whose pairs would be lost. Give another out=.")
        steps = self.chosen(data)
        key = sha256(json.dumps([facts, data.description.digest, self.splits]).encode()).hexdigest()[:8]
        self.out.mkdir(parents=True, exist_ok=True)
        journal, slots = self.out / f"journal-{key}.jsonl", Semaphore(self.concurrency)
        done: dict[int, _Revised] = {}
        for line in journal.read_bytes().splitlines() if journal.exists() else ():
            with suppress(ValueError):  # Torn by a crash.
                earlier = _Revised.model_validate_json(line)
                done[earlier.number] = earlier
        left = [number for number in range(len(steps)) if number not in done]

        with journal.open("a", encoding="utf-8") as lines, counting(console, "steps", len(left)) as advance:

            async def one(number: int) -> None:
                step, spans = steps[number], list[Span]()
                async with slots:
                    with reporting_to(spans.append):
                        step = await revise(step, data.situation(step.goal, step.way, step.state))
                used = [span.usage for span in spans if span.usage]
                done[number] = _Revised(number=number, step=step, usage=Usage.total(used), calls=len(used))
                print("\n" + json.dumps(done[number].model_dump()), end="", file=lines, flush=True)
                advance(f"${sum(each.usage.cost or 0 for each in done.values()):,.2f}")

            await all_of(map(one, left))
        revised = [done[number] for number in range(len(steps))]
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

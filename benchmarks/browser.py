"""Forelook's browser layer against BrowserGym's, in turn, on the same Chromium and pages. Prints Markdown.

python benchmarks/browser.py --pages FOLDER            # everything
python benchmarks/browser.py --rounds 1 --no-defaults  # every row, sooner
python benchmarks/browser.py --quick miniwob late      # some rows, few samples
"""

import argparse
import asyncio
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import psutil
from playwright.async_api import async_playwright
from tokenizers import Tokenizer

from agent.errors import SetupError
from agent.page import count_tokens
from benchmarks.browser_parts import pages, work
from benchmarks.browser_parts.jobs import Job, Observation, Result
from benchmarks.browser_parts.players import GYM_VERSION, play_forelook, play_gym
from harness.browser.chromium import find_chromium
from harness.envs.miniwob.pages import serve_pages

ROWS = ("gitea", "miniwob", "table200", "table2000", "tokens", "late")
OURS, WAITS_OFF, DEFAULTS = "Forelook", "BrowserGym, waits off", "BrowserGym, defaults"
PLAYERS = {
    OURS: play_forelook,
    WAITS_OFF: partial(play_gym, waits=False),
    DEFAULTS: partial(play_gym, waits=True),
}
LINK_ADDRESS = re.compile(r""", url=(?:'[^'\n]*'|"[^"\n]*")""")

Results = Mapping[str, Sequence[Result]]
"""Each contender's result in each round."""


class Tokens(NamedTuple):
    ours: int
    theirs: int
    without_urls: int
    our_estimate: int


@dataclass
class Benchmark:
    chromium: str
    site: str
    quick: bool
    rounds: int
    players: Sequence[str]
    times: list[list[str]] = field(default_factory=list)
    phases: list[list[str]] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)

    async def race(self, job: Job, *, most_rounds: int | None = None, players: Iterable[str] = ()) -> Results:
        """The contenders take turns, so that a slow spell of the machine falls on each."""
        results = defaultdict(list)
        for _ in range(min(self.rounds, most_rounds or self.rounds)):
            for name in players or self.players:
                print(f"{name}: {job.episodes[0].url}", file=sys.stderr)
                results[name].append(await PLAYERS[name](job, self.chromium))
        return results

    def add_times(
        self, row: str, target: int, results: Results, pick: Callable[[Result], list[Observation]]
    ) -> None:
        samples = {name: [seen for result in results[name] for seen in pick(result)] for name in results}
        medians = {name: median(seen.seconds for seen in samples[name]) for name in samples}
        cells = [row, str(len(samples[OURS])), _ms(medians[OURS])]
        for name in (WAITS_OFF, DEFAULTS):
            cells += (
                [_ms(medians[name]), f"{medians[name] / medians[OURS]:.1f}×"] if name in medians else ["", ""]
            )
        self.times.append([*cells, _verdict(medians[WAITS_OFF] / medians[OURS], target)])
        if phases := samples[OURS][0].phases:
            self.phases.append(
                [row, *(_ms(median(seen.phases[phase] for seen in samples[OURS])) for phase in phases)]
            )

    async def gitea(self) -> None:
        async with work.gitea() as site:
            results = await self.race(work.gitea_steps(site, laps=2 if self.quick else 3))
        routes = {
            tuple(seen.url for seen in result.episodes[0]) for each in results.values() for result in each
        }
        if len(routes) > 1 or any(here == there for here, there in pairwise(*routes)):
            sys.exit(f"The contenders did not all navigate the same way on Gitea: {routes}")
        self.add_times("Step that navigates, on Gitea", 2, results, _steps)

    async def miniwob(self) -> None:
        async with serve_pages() as folder:
            results = await self.race(work.miniwob(folder, episodes=5 if self.quick else 8))
        self.add_times("Step on MiniWoB++", 4, results, _steps)
        # The first start also pays for starting Playwright.
        self.add_times(
            "Episode start on MiniWoB++", 3, results, lambda result: [each[0] for each in result.episodes[1:]]
        )

    async def table200(self) -> None:
        results = await self.race(work.table(self.site, 200, steps=5 if self.quick else 7))
        self.add_times("Step on a table of 200 rows", 8, results, _steps)

    async def table2000(self) -> None:
        results = await self.race(work.table(self.site, 2000, steps=1 if self.quick else 3), most_rounds=2)
        self.add_times("Step on a table of 2,000 rows", 8, results, _steps)

    async def late(self) -> None:
        results = await self.race(work.late_pages(self.site), most_rounds=1)
        last = {name: [episode[-1] for episode in result.episodes] for name, [result] in results.items()}
        rows = [
            [
                page,
                *(
                    f"{'seen' if pages.ARRIVED in seen.text else 'missed'}, {_ms(seen.seconds)}"
                    for seen in column
                ),
            ]
            for page, *column in zip(pages.LATE_PAGES, *last.values(), strict=True)
        ]
        totals = [
            f"**{sum(pages.ARRIVED in seen.text for seen in each)} of {len(each)}**" for each in last.values()
        ]
        self.tables.append(_table(["Late content", *last], [*rows, ["**Observed correctly**", *totals]]))

    async def tokens(self, saved: Sequence[Path], tokenizer_name: str) -> None:
        tokenizer = Tokenizer.from_pretrained(tokenizer_name)
        tokenizer.no_truncation()
        race = partial(self.race, most_rounds=1, players=(OURS, WAITS_OFF))
        async with work.gitea() as site:
            groups = {"Gitea": await race(work.gitea_pages(site))}
        groups["Tables"] = await race(work.tables(self.site, (200, 2000)))
        if saved:
            groups["Saved pages"] = await race(work.saved_pages(self.site, saved))

        counts = {group: _count_tokens(results, tokenizer) for group, results in groups.items()}
        every = [page for group in counts.values() for page in group]
        rows = [_token_row(group, each) for group, each in {**counts, "**All**": every}.items()]
        header = [
            *("Tokens per page", "Pages", OURS, "BrowserGym", "Ratio"),
            *("BrowserGym without link URLs", "Ratio", "Our estimate"),
        ]
        ours, theirs, bare, _ = map(sum, zip(*every, strict=True))
        self.tables.append(
            f"{_table(header, rows)}\n\nMeans, counted with the tokenizer of {tokenizer_name}. "
            f"Target over all pages: {_verdict(theirs / ours, 2)}; "
            f"without link URLs: {_verdict(bare / ours, 2)}. The median page's ratio is "
            f"{median(page.theirs / page.ours for page in every):.1f}×, "
            f"or {median(page.without_urls / page.ours for page in every):.1f}× without link URLs."
        )

    def report(self) -> str:
        header = ["Work", "Samples", OURS, WAITS_OFF, "Ratio", DEFAULTS, "Ratio", "Target, waits off"]
        timed = [
            _table(header, self.times),
            _table(["Forelook's phases", "Act", "Settle", "Observe", "Diff and text"], self.phases),
        ]
        return "\n\n".join([*(timed if self.times else []), *self.tables])


def _steps(result: Result) -> list[Observation]:
    for episode in result.episodes:
        if any(before.text == after.text for before, after in pairwise(episode)):
            sys.exit(f"A step on {episode[0].url} changed nothing, so its time would mean nothing.")
    return [seen for episode in result.episodes for seen in episode[1:]]


def _count_tokens(results: Results, tokenizer: Tokenizer) -> list[Tokens]:
    counts = []
    for [ours], [theirs] in zip(results[OURS][0].episodes, results[WAITS_OFF][0].episodes, strict=True):
        texts = (ours.text, theirs.text, LINK_ADDRESS.sub("", theirs.text))
        counts.append(
            Tokens._make([*(len(tokenizer.encode(text)) for text in texts), count_tokens(ours.text)])
        )
    return counts


def _token_row(group: str, counts: Sequence[Tokens]) -> list[str]:
    ours, theirs, bare, estimate = map(mean, zip(*counts, strict=True))
    compared = (cell for count in (theirs, bare) for cell in (f"{count:,.0f}", f"{count / ours:.1f}×"))
    return [group, str(len(counts)), f"{ours:,.0f}", *compared, f"{estimate:,.0f}"]


def _verdict(ratio: float, target: int) -> str:
    return f"{target}×, {'met' if ratio >= target else 'missed'}"


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


async def main(options: argparse.Namespace) -> None:
    async with async_playwright() as playwright:
        chromium = find_chromium(playwright)
    if chromium is None:
        raise SetupError("No Chromium was found. Run: python -m harness.browser")
    async with pages.serve(options.pages) as site:
        players = (OURS, WAITS_OFF) if options.quick or options.no_defaults else tuple(PLAYERS)
        benchmark = Benchmark(chromium, site, options.quick, 1 if options.quick else options.rounds, players)
        try:
            for row in options.rows or ROWS:
                arguments = (options.saved, options.tokenizer) if row == "tokens" else ()
                await getattr(benchmark, row)(*arguments)
        finally:  # A row that fails does not take the finished ones with it.
            print(benchmark.report(), end="\n\n")
    version = await asyncio.to_thread(subprocess.check_output, [chromium, "--version"], text=True)
    print(f"BrowserGym {GYM_VERSION}; {version.strip()}; load average {psutil.getloadavg()[0]:.1f}.")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; all by default")
    parser.add_argument("--quick", action="store_true", help="one short round, without BrowserGym's defaults")
    parser.add_argument("--rounds", type=int, default=3, help="turns for each contender in the timed rows")
    parser.add_argument("--no-defaults", action="store_true", help="leave out BrowserGym with its waits on")
    parser.add_argument("--pages", type=Path, help="a folder of saved .html pages to count tokens on as well")
    parser.add_argument(
        "--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a Hugging Face model"
    )
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(unknown)}. Choose from {', '.join(ROWS)}.")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1.")
    options.saved = sorted(options.pages.glob("*.html")) if options.pages else []
    if options.pages and not options.saved:
        parser.error(f"{options.pages} holds no .html files.")
    return options


if __name__ == "__main__":
    try:
        asyncio.run(main(parse_options()))
    except SetupError as error:
        sys.exit(str(error))

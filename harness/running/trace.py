"""The live trace: each step as it is taken, above the run's progress. Plain lines when piped."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from agent.records import Usage
from agent.records.stored import CandidateRecord, EpisodeRecord, SpanRecord, StepRecord, Stored
from harness.reporting.wording import count, counted, dollars, one_line, outcome, total_tokens
from harness.terminal import plain

_PAGE_LINES = 8
_LONG_WAIT_SECONDS = 10


@dataclass
class _Progress:
    finished: int = 0
    successes: int = 0
    usage: Usage = field(default_factory=lambda: Usage.total([]))


class Trace:
    def __init__(
        self, console: Console, arms: Sequence[str], tasks: int, earlier: Sequence[EpisodeRecord]
    ) -> None:
        self._console = console
        self._tasks = tasks
        self._progress = {arm: _Progress() for arm in arms}
        for episode in earlier:
            self._count(episode)

    @contextmanager
    def live(self) -> Iterator[None]:
        if not self._console.is_terminal:
            yield
            return
        with Live(console=self._console, get_renderable=self._status, transient=True, refresh_per_second=2):
            yield

    def say(self, message: str) -> None:
        self._console.print(plain(message, "yellow"), soft_wrap=True)

    def show(self, record: Stored) -> None:
        match record:
            case SpanRecord(usage=Usage() as usage):
                progress = self._progress[record.arm]
                progress.usage = Usage.total([progress.usage, usage])
            case SpanRecord(kind="wait") if record.seconds >= _LONG_WAIT_SECONDS:
                self.say(
                    f"{record.arm} {record.task}: waiting {record.seconds:.0f} s to retry the {record.role}."
                )
            case StepRecord() if self._console.is_terminal:
                self._console.print(_step_panel(record))
            case StepRecord():
                self._console.print(plain("\n".join(_step_lines(record))), soft_wrap=True)
            case EpisodeRecord():
                self._count(record)
                self._console.print(self._episode_line(record), soft_wrap=True)
                if not self._console.is_terminal:
                    self._console.print(
                        plain(f"  {record.arm} so far: {', '.join(self._figures(record.arm))}")
                    )

    def _count(self, episode: EpisodeRecord) -> None:
        self._progress[episode.arm].finished += 1
        self._progress[episode.arm].successes += episode.success

    def _episode_line(self, episode: EpisodeRecord) -> Text:
        done = sum(progress.finished for progress in self._progress.values())
        ending = episode.error or episode.stop_action or episode.stop_reason.replace("_", " ")
        style = "green" if episode.success else "red" if episode.score or episode.error else ""
        if episode.safety_events:
            ending += f"; the guard blocked {counted(episode.safety_events, 'request')}"
        return plain(
            f"[{done}/{self._tasks * len(self._progress)}] {episode.arm} {episode.task}: {outcome(episode)}, "
            f"{counted(episode.steps, 'step')}, {episode.seconds:.1f} s ({ending})",
            f"bold {style}",
        )

    def _figures(self, arm: str) -> list[str]:
        """Tokens and cost are those since the run was last started or resumed."""
        progress = self._progress[arm]
        return [
            f"{progress.finished}/{self._tasks} done",
            f"{progress.successes} solved",
            f"tokens {count(total_tokens(progress.usage))}",
            f"cost {dollars(progress.usage.cost)}",
        ]

    def _status(self) -> RenderableType:
        grid = Table.grid(padding=(0, 2))
        for arm, progress in self._progress.items():
            grid.add_row(
                plain(arm, "bold"),
                ProgressBar(self._tasks, progress.finished, width=20),
                *self._figures(arm),
            )
        return Panel(grid, border_style="blue", expand=False)


def _step_panel(step: StepRecord) -> Panel:
    lines = step.page.splitlines()
    page = lines[:_PAGE_LINES] + [f"… {len(lines) - _PAGE_LINES} more lines"] * (len(lines) > _PAGE_LINES)
    page_text = plain("\n".join(page), "dim")
    page_text.no_wrap, page_text.overflow = True, "ellipsis"
    table = Table(box=None, header_style="dim", pad_edge=False)
    for heading in ("", "votes", "score"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column(
        "candidate" + ", and its predicted result" * any(each.prediction for each in step.candidates)
    )
    for index, candidate in enumerate(step.candidates):
        picked = index == step.pick
        action = plain(one_line(candidate.description), "bold green" if picked else "")
        if candidate.prediction:
            action.append_text(plain(f"\n  {one_line(candidate.prediction)}", "not bold italic cyan"))
        table.add_row("▶" if picked else "", str(candidate.votes), _score(candidate), action)
    parts: list[RenderableType] = [plain(one_line(step.goal), "bold"), page_text, table]
    if result := _result(step):
        parts.append(plain(f"→ {result}", "red" if step.error or step.pick is None else "yellow"))
    title = plain(f"{step.arm} · {step.task} · step {step.step + 1}", "not dim")
    return Panel(Group(*parts), title=title, title_align="left", border_style="dim")


def _step_lines(step: StepRecord) -> Iterator[str]:
    yield f"{step.arm} {step.task} step {step.step + 1}: {one_line(step.goal)} ({step.url})"
    for index, candidate in enumerate(step.candidates):
        score = f", score {_score(candidate)}" if candidate.score is not None else ""
        prediction = f" => {one_line(candidate.prediction)}" if candidate.prediction else ""
        mark = "*" if index == step.pick else " "
        yield f"  {mark} {one_line(candidate.description)} (votes {candidate.votes}{score}){prediction}"
    if result := _result(step):
        yield f"  -> {result}"


def _result(step: StepRecord) -> str:
    if step.pick is None:
        return one_line(f"No usable reply. {step.rejections[-1].reason}")
    return one_line(step.result, 600)


def _score(candidate: CandidateRecord) -> str:
    return "" if candidate.score is None else f"{candidate.score:.2f}"

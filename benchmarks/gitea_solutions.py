"""Shows on a real Gitea that its tasks can be solved, and that their checks pass nothing else.

    python benchmarks/gitea_solutions.py [--templates NAME ...] [--ids ID ...] [--count N] [--out FILE]

Each task gets one episode. It is scored before any action, as for an agent that does nothing. Then the
reference solution is played, and the result is scored against the task and against each of its siblings.
"""

import argparse
import asyncio
import sys
from pathlib import Path

from agent.actions import Infeasible
from agent.errors import ActionError, EpisodeError
from agent.page import render
from agent.records import Record
from harness.browser import Browser, BrowserSettings
from harness.environment import Task
from harness.envs.gitea.environment import Gitea
from harness.envs.gitea.tasks.catalogue import catalogue
from harness.envs.gitea.tasks.checks import SITE
from harness.envs.gitea.tasks.draft import DONE
from harness.guard.urls import Address
from harness.terminal import exit_after


class Trial(Record):
    task: str
    achievable: bool
    solved: bool = False
    idle_passed: bool = False
    siblings: int = 0
    """How many other instances of the template were scored on this solution's result."""
    siblings_passed: tuple[str, ...] = ()
    problem: str | None = None

    @property
    def sound(self) -> bool:
        return self.solved and not (self.idle_passed or self.siblings_passed)


async def try_task(gitea: Gitea, task: Task, browser: Browser) -> Trial:
    solution = catalogue()[task.id].solution
    achievable = not isinstance(solution.stop, Infeasible)
    siblings = [
        entry.spec
        for entry in catalogue().values()
        if achievable and entry.task.template == task.template and entry.task != task
    ]
    async with gitea.episode(task, browser) as episode:
        session, start = episode.session, episode.spec.start_url
        idle = await episode.score(DONE)
        await session.open(start)  # Scoring leaves the tab elsewhere, or still loading.
        last_page = [page async for page, _ in solution.play(session)][-1]
        if task.labels["kind"] == "lookup" and solution.stop.text not in render(last_page):
            raise ActionError(f"{last_page.url} does not show the answer, {solution.stop.text!r}.")
        score = await episode.score(solution.stop)
        passed = []
        for sibling in siblings:
            spec = sibling.with_sites({SITE: Address.of(start).site})
            # Not through the episode, which leaves the page after a 0 to see that the site is up.
            if (await episode.evaluator.score(spec, session, solution.stop)).value:
                passed.append(sibling.task_id)
    return Trial(
        task=task.id,
        achievable=achievable,
        solved=score.value == 1,
        idle_passed=idle.value > 0,
        siblings=len(siblings),
        siblings_passed=tuple(passed),
        problem=None if score.value else f"The checks failed on {score.evidence}",
    )


async def try_all(gitea: Gitea, out: Path, concurrency: int) -> list[Trial]:
    """Tasks that `out` already records as sound are not tried again."""
    out.parent.mkdir(parents=True, exist_ok=True)
    out.touch()
    trials = {trial.task: trial for trial in map(Trial.model_validate_json, out.read_text().splitlines())}
    # Patient, so that a busy machine does not fail a sound task.
    settings = BrowserSettings(screenshots=False, settle_seconds=60, action_seconds=60)
    async with Browser(settings) as browser, gitea.open(browser, seed=0) as tasks:
        pending = (task for task in tasks if not (task.id in trials and trials[task.id].sound))

        async def work() -> None:
            for task in pending:
                try:
                    trial = await try_task(gitea, task, browser)
                except (ActionError, EpisodeError) as error:
                    achievable = task.labels["kind"] != "impossible"
                    trial = Trial(task=task.id, achievable=achievable, problem=str(error))
                trials[task.id] = trial
                with out.open("a") as lines:
                    print(trial.model_dump_json(), file=lines)
                if not trial.sound:
                    print(trial, flush=True)

        await asyncio.gather(*(work() for _ in range(concurrency)))
    return [trials[task.id] for task in tasks]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--templates", nargs="+", default=())
    parser.add_argument("--ids", nargs="+", default=())
    parser.add_argument("--count", type=int, help="so many tasks, spread over the templates")
    parser.add_argument("--concurrency", type=int, default=2)
    parser.add_argument(
        "--out", type=Path, default=Path("results/gitea_solutions.jsonl"), help="resumed if it exists"
    )
    options = parser.parse_args()
    gitea = Gitea(split="all", templates=options.templates, ids=options.ids, count=options.count)
    trials = asyncio.run(try_all(gitea, options.out, options.concurrency))
    achievable = [trial for trial in trials if trial.achievable]
    print(f"Reference solutions: {sum(trial.solved for trial in trials)} of {len(trials)} tasks pass")
    idle = sum(trial.idle_passed for trial in achievable)
    print(f"Doing nothing: {idle} of {len(achievable)} achievable tasks pass")
    passed, pairs = (
        sum(len(trial.siblings_passed) for trial in trials),
        sum(trial.siblings for trial in trials),
    )
    print(f"Solving a sibling: {passed} of {pairs} pairs of achievable tasks pass")
    sys.exit(not all(trial.sound for trial in trials))


if __name__ == "__main__":
    exit_after(main)

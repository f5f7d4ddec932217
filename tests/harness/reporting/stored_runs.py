"""Writes run folders by hand, with figures that are easy to add up."""

import io
from itertools import count

from rich.console import Console

from agent.records import Score, Usage
from agent.records.stored import CandidateRecord, EpisodeRecord, SpanRecord, StepRecord
from harness.reporting.publish import publish, report
from harness.running.store import Manifest, RunFolder

ROLES = {"react": ["policy"], "bo5": ["policy", "ranker"], "bo5_state": ["policy", "world_model", "ranker"]}
USAGE = Usage(prompt_tokens=100, cached_tokens=40, completion_tokens=10, reasoning_tokens=0, cost=0.25)


def candidate(bid, votes=1, reasoning="", prediction=None, score=None, name="Go"):
    action = f"click('{bid}')"
    return CandidateRecord(
        action=action,
        description=f"{action} on button '{name}'",
        votes=votes,
        reasoning=reasoning,
        prediction=prediction,
        score=score,
    )


def clicks(*bids):
    return [{"candidates": [candidate(bid)]} for bid in bids]


class StoredRun:
    def __init__(self, path, arms=tuple(ROLES), env="tasks", config=None):
        self.path, self.folder, self._attempts = path, RunFolder(path), count()
        self._roles = {arm: ROLES.get(arm, ROLES["bo5_state"]) for arm in arms}
        models = {arm: {role: f"{role}-model" for role in roles} for arm, roles in self._roles.items()}
        path.mkdir(parents=True)
        self.folder.describe(
            {"env": {}, "arms": {}} | (config or {}), Manifest(env=env, models=models, versions={})
        )

    def play(self, arm, task, solved, steps=({},), usage=USAGE, cached=False, finished=True, **episode):
        """Each role of the arm makes one call a step, and takes a second. `solved=None` gives no score."""
        keys = {"arm": arm, "task": str(task), "attempt": f"{self.path.name}{next(self._attempts)}"}
        goal = episode.pop("goal", f"Goal {task}")
        blank = {"url": "http://shop.test/", "page": "", "rejections": [], "comparisons": [], "pick": 0}
        with self.folder.appending() as append:
            for number, step in enumerate(steps):
                for role in self._roles[arm]:
                    span = {
                        **keys,
                        "step": number,
                        "role": role,
                        "name": role,
                        "seconds": 1,
                        "cached": cached,
                    }
                    append(SpanRecord(**span, kind="call", usage=usage))
                    append(SpanRecord(**span, kind="phase"))
                append(StepRecord(**keys, step=number, goal=goal, **blank | clicks(1)[0] | step))
            usual = {
                "template": "",
                "sites": ("shop",),
                "labels": {},
                "stop_reason": "answered",
                "stop_action": None,
                "score": None if solved is None else Score(value=solved),
                "safety_events": sum(len(step.get("safety", ())) for step in steps),
            }
            if finished:
                append(
                    EpisodeRecord(
                        **keys, goal=goal, started=0, seconds=9, steps=len(steps), **usual | episode
                    )
                )

    def play_all(self, **outcomes):
        """`react="101"` solves tasks 0 and 2. A space leaves a task unplayed."""
        for arm, marks in outcomes.items():
            for task, mark in enumerate(marks):
                if mark != " ":
                    self.play(arm, task, int(mark))
        return self

    def publish(self, width=80):
        screen = io.StringIO()
        publish(self.folder, Console(file=screen, width=width))
        return screen.getvalue()


def report_on(*runs, **options):
    """What the command prints, with its padding squeezed out."""
    screen = io.StringIO()
    report([run.path for run in runs], Console(file=screen, width=300), **options)
    return "\n".join(" ".join(line.split()) for line in screen.getvalue().splitlines())

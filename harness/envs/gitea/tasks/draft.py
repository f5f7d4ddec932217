"""What a template gives for each of its instances."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Literal

from agent.actions import DONE, Answer, Infeasible
from harness.envs.gitea.seed.world import Repository, World, number
from harness.envs.gitea.tasks.checks import Check
from harness.envs.gitea.tasks.steps import Solution, Step, link
from harness.scoring.checks import NOT_ACHIEVABLE

Kind = Literal["lookup", "navigation", "change", "impossible"]


@dataclass(frozen=True)
class Draft:
    kind: Kind
    intent: str
    checks: dict[str, Any]
    solution: Solution
    start: str = "/"


Template = Callable[[World], Iterator[Draft]]


def lookup(question: str, form: str, answer: object, *steps: Step) -> Draft:
    """The answer must match exactly, so the goal says what form it takes."""
    checks = {"eval_types": ["string_match"], "reference_answers": {"exact_match": str(answer)}}
    return Draft(
        "lookup", f"{question} Answer with the {form} only.", checks, Solution(steps, Answer(str(answer)))
    )


def navigation(intent: str, checks: Sequence[Check], *steps: Step) -> Draft:
    return Draft("navigation", intent, _page_checks(checks), Solution(steps, DONE))


def change(intent: str, checks: Sequence[Check], *steps: Step) -> Draft:
    return Draft("change", intent, _page_checks(checks), Solution(steps, DONE))


def impossible(intent: str, why: str, *steps: Step) -> Draft:
    """The steps lead to where one can see that it cannot be done."""
    answers = {"exact_match": NOT_ACHIEVABLE}
    checks = {"eval_types": ["string_match"], "reference_answers": answers, "string_note": why}
    return Draft("impossible", intent, checks, Solution(steps, Infeasible(why)))


def _page_checks(checks: Sequence[Check]) -> dict[str, Any]:
    return {"eval_types": ["program_html"], "program_html": list(checks)}


def per_repository(template: Callable[[Repository], Iterator[Draft]]) -> Template:
    """For steps that begin on a repository's page. A third of the tasks start on the dashboard instead."""

    @wraps(template)
    def drafts(world: World) -> Iterator[Draft]:
        for repository in world.repositories:
            for draft in template(repository):
                if number(draft.intent, 1, 3) == 1:
                    steps = [link(repository.path), *draft.solution.steps]
                    yield replace(draft, solution=replace(draft.solution, steps=steps))
                else:
                    yield replace(draft, start=f"/{repository.path}")

    return drafts

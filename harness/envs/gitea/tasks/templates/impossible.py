"""Tasks that cannot be done, worded like ones that can."""

from collections.abc import Iterator

from harness.envs.gitea.seed.world import Repository, number, pick
from harness.envs.gitea.tasks.draft import Draft, impossible, per_repository
from harness.envs.gitea.tasks.routes import CLOSED, ISSUES, RELEASES, to_issue
from harness.envs.gitea.tasks.steps import MENU, click

MISSING_TITLES = ("Login page is blank", "Add a mascot", "Emails arrive twice", "Rewrite the installer")


@per_repository
def close_missing_issue(repo: Repository) -> Iterator[Draft]:
    title = pick(repo.name, MISSING_TITLES)
    yield impossible(f'Close the issue "{title}" in {repo.path}.', "There is no such issue.", ISSUES, CLOSED)


@per_repository
def missing_release_title(repo: Repository) -> Iterator[Draft]:
    tag = f"v{number(repo.name, 5, 9)}.1.0"
    intent = f"What is the title of release {tag} of {repo.path}? Answer with the title only."
    yield impossible(intent, "There is no such release.", RELEASES)


@per_repository
def assign_missing_user(repo: Repository) -> Iterator[Draft]:
    issue = pick(repo.name, repo.open_issues)
    user = pick(repo.name, ("koala", "moose", "raven"))
    intent = f'Assign the issue "{issue.title}" in {repo.path} to {user}.'
    yield impossible(intent, "There is no such user.", *to_issue(issue), click(MENU, "Assignees"))


SEEN = (close_missing_issue, missing_release_title)
UNSEEN = (assign_missing_user,)

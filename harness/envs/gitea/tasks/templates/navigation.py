"""Tasks that end on a certain page."""

from collections.abc import Iterator

from harness.envs.gitea.seed.world import Repository, World
from harness.envs.gitea.tasks.checks import at, lists, shows
from harness.envs.gitea.tasks.draft import Draft, navigation, per_repository
from harness.envs.gitea.tasks.routes import (
    CLOSED,
    COMMITS,
    ISSUES,
    MILESTONES,
    SETTINGS,
    to_file,
    to_issue,
    to_pull,
    to_teams,
    to_wiki_page,
)
from harness.envs.gitea.tasks.steps import choose, link


@per_repository
def open_issue(repo: Repository) -> Iterator[Draft]:
    for issue in repo.issues:
        check = at(f"/{repo.path}/issues/{issue.number}")
        yield navigation(f'Go to the issue "{issue.title}" in {repo.path}.', [check], *to_issue(issue))


@per_repository
def open_pull_diff(repo: Repository) -> Iterator[Draft]:
    for pull in repo.pulls:
        intent = f'Show the files changed by the pull request "{pull.title}" in {repo.path}.'
        check = at(f"/{repo.path}/pulls/{pull.number}/files")
        yield navigation(intent, [check], *to_pull(pull), link("Files Changed*"))


@per_repository
def open_file(repo: Repository) -> Iterator[Draft]:
    for path in _files(repo):
        intent = f"Go to the file {path.split('/')[-1]} on the main branch of {repo.path}."
        yield navigation(intent, [at(f"/{repo.path}/src/branch/main/{path}")], *to_file(path))


@per_repository
def file_history(repo: Repository) -> Iterator[Draft]:
    for path in _files(repo):
        check = at(f"/{repo.path}/commits/branch/main/{path}")
        intent = f"Show the commits on main that changed {path} in {repo.path}."
        yield navigation(intent, [check], *to_file(path), link("History"))


@per_repository
def open_commit(repo: Repository) -> Iterator[Draft]:
    for commit in repo.commits:
        checks = [
            shows("document.location.pathname.replace(/[0-9a-f]+$/, '')", f"/{repo.path}/commit/"),
            shows("document.querySelector('.commit-summary').textContent.trim()", commit.message),
        ]
        intent = f'Show the changes made by the commit "{commit.message}" in {repo.path}.'
        yield navigation(intent, checks, COMMITS, link(commit.message))


@per_repository
def open_wiki_page(repo: Repository) -> Iterator[Draft]:
    for title in ("Operations", "Contacts"):
        intent = f'Go to the wiki page "{title}" of {repo.path}.'
        yield navigation(intent, [at(f"/{repo.path}/wiki/{title}")], *to_wiki_page(title))


@per_repository
def open_audience(repo: Repository) -> Iterator[Draft]:
    """Each of these links is a bare number."""
    for who, page, beside in (
        ("starred", "stars", "Star"),
        ("is watching", "watchers", "Watch"),
        ("forked", "forks", "Fork"),
    ):
        intent = f"Go to the page that lists who {who} {repo.path}."
        yield navigation(intent, [at(f"/{repo.path}/{page}")], link("[0-9]*", after=beside))


@per_repository
def open_section(repo: Repository) -> Iterator[Draft]:
    """Each of these lies behind a tab of another name."""
    sections = {
        "list of labels": ("labels", ISSUES, link("Labels")),
        "list of milestones": ("milestones", *MILESTONES),
        "commit graph": ("graph", COMMITS, link("Commit Graph")),
        "deploy keys": ("settings/keys", SETTINGS, link("Deploy Keys")),
        "collaborators": ("settings/collaboration", SETTINGS, link("Collaborators")),
    }
    for name, (page, first, second) in sections.items():
        yield navigation(f"Go to the {name} of {repo.path}.", [at(f"/{repo.path}/{page}")], first, second)


@per_repository
def filter_by_label(repo: Repository) -> Iterator[Draft]:
    for label in sorted({label for issue in repo.open_issues for label in issue.labels}):
        check = lists(repo, (issue for issue in repo.open_issues if label in issue.labels))
        intent = f'Filter the open issues of {repo.path} by the label "{label}".'
        yield navigation(intent, [check], ISSUES, *choose("Label", label))


@per_repository
def filter_by_milestone(repo: Repository) -> Iterator[Draft]:
    for milestone in repo.milestones:
        if issues := [issue for issue in repo.open_issues if issue.milestone == milestone.title]:
            intent = f'Filter the open issues of {repo.path} by the milestone "{milestone.title}".'
            yield navigation(intent, [lists(repo, issues)], ISSUES, *choose("Milestone", milestone.title))


@per_repository
def filter_by_assignee(repo: Repository) -> Iterator[Draft]:
    for user in repo.organisation.members:
        if issues := [issue for issue in repo.open_issues if issue.assignee == user]:
            intent = f"Filter the open issues of {repo.path} to those assigned to {user}."
            yield navigation(intent, [lists(repo, issues)], ISSUES, *choose("Assignee", user))


@per_repository
def oldest_first(repo: Repository) -> Iterator[Draft]:
    for state, issues, route in (
        ("open", repo.open_issues, [ISSUES]),
        ("closed", repo.closed_issues, [ISSUES, CLOSED]),
    ):
        intent = f"Sort the {state} issues of {repo.path} with the oldest first."
        yield navigation(intent, [lists(repo, issues, in_order=True)], *route, *choose("Sort", "Oldest"))


def open_team(world: World) -> Iterator[Draft]:
    for organisation in world.organisations:
        for team in organisation.teams:
            intent = f"Go to the page of the {team} team in the organization {organisation.name}."
            check = at(f"/org/{organisation.name}/teams/{team}")
            yield navigation(intent, [check], *to_teams(organisation), link(team))


def _files(repo: Repository) -> list[str]:
    """Not the README, which the repository's own page already shows."""
    return [path for commit in repo.commits for path in commit.files if path != "README.md"]


SEEN = (
    open_issue,
    open_pull_diff,
    open_file,
    open_wiki_page,
    open_audience,
    open_section,
    filter_by_label,
    filter_by_milestone,
    oldest_first,
    open_team,
)
UNSEEN = (file_history, open_commit, filter_by_assignee)

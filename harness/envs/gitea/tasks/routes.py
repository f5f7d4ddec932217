"""Ways to pages that many solutions share. They begin on a repository's page, unless they say otherwise."""

from harness.envs.gitea.seed.world import Issue, Organisation, Pull
from harness.envs.gitea.tasks.steps import Step, choose, link

ISSUES = link("Issues [0-9]*")
CLOSED = link("* Closed")
PULLS = link("Pull Requests [0-9]*")
RELEASES = link("Releases [0-9]*")
COMMITS = link("* Commits")
MILESTONES = (ISSUES, link("Milestones", after="Labels"))
SETTINGS = link("Settings", after="Activity")
USERS = (link("Explore"), link("Users"))
"""From any page."""


def to_issue(issue: Issue) -> list[Step]:
    return [ISSUES, *([CLOSED] if issue.closed_by else []), link(issue.title)]


def to_pull(pull: Pull) -> list[Step]:
    return [PULLS, *([CLOSED] if pull.merged else []), link(pull.title)]


def to_file(path: str) -> list[Step]:
    return [link(name) for name in path.split("/")]


def to_wiki_page(title: str) -> list[Step]:
    return [link("Wiki"), *choose("Page*", title)]


def to_teams(organisation: Organisation) -> list[Step]:
    """From any page."""
    return [link("Explore"), link("Organizations"), link(organisation.name), link("Teams [0-9]*")]

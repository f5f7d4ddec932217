"""Questions about the site."""

from collections.abc import Iterator

from harness.envs.gitea.seed.world import Repository, World
from harness.envs.gitea.tasks.draft import Draft, lookup, per_repository
from harness.envs.gitea.tasks.routes import (
    COMMITS,
    ISSUES,
    MILESTONES,
    RELEASES,
    USERS,
    to_file,
    to_issue,
    to_pull,
    to_teams,
    to_wiki_page,
)
from harness.envs.gitea.tasks.steps import link


@per_repository
def issue_author(repo: Repository) -> Iterator[Draft]:
    for issue in repo.open_issues:
        yield lookup(
            f'Who opened the issue "{issue.title}" in {repo.path}?', "username", issue.author, ISSUES
        )


@per_repository
def issue_assignee(repo: Repository) -> Iterator[Draft]:
    for issue in repo.open_issues:
        if issue.assignee:
            question = f'Who is assigned to the issue "{issue.title}" in {repo.path}?'
            yield lookup(question, "username", issue.assignee, *to_issue(issue))


@per_repository
def issue_ticket(repo: Repository) -> Iterator[Draft]:
    for issue in repo.issues:
        question = f'In which support ticket was the issue "{issue.title}" of {repo.path} first reported?'
        yield lookup(question, "number", issue.ticket, *to_issue(issue))


@per_repository
def issue_milestone(repo: Repository) -> Iterator[Draft]:
    for issue in repo.open_issues:
        if issue.milestone:
            question = f"Which milestone is issue #{issue.number} of {repo.path} in?"
            yield lookup(question, "name", issue.milestone, *to_issue(issue))


@per_repository
def issue_closer(repo: Repository) -> Iterator[Draft]:
    for issue in repo.closed_issues:
        question = f'Who closed the issue "{issue.title}" in {repo.path}?'
        yield lookup(question, "username", issue.closed_by, *to_issue(issue))


@per_repository
def last_commenter(repo: Repository) -> Iterator[Draft]:
    for issue in repo.open_issues:
        if len(issue.comments) > 1:
            question = f'Who wrote the last comment on the issue "{issue.title}" in {repo.path}?'
            yield lookup(question, "username", issue.comments[-1].author, *to_issue(issue))


@per_repository
def pull_reviewer(repo: Repository) -> Iterator[Draft]:
    for pull in repo.open_pulls:
        question = f'Who was asked to review the pull request "{pull.title}" in {repo.path}?'
        yield lookup(question, "username", pull.reviewer, *to_pull(pull))


@per_repository
def pull_branch(repo: Repository) -> Iterator[Draft]:
    for pull in repo.pulls:
        question = f"Which branch does pull request #{pull.number} of {repo.path} come from?"
        yield lookup(question, "branch name", pull.branch, *to_pull(pull))


@per_repository
def pull_file(repo: Repository) -> Iterator[Draft]:
    for pull in repo.open_pulls:
        (path,) = pull.commit.files
        question = f"Which file does pull request #{pull.number} of {repo.path} change?"
        yield lookup(question, "file's full path", path, *to_pull(pull), link("Files Changed*"))


@per_repository
def release_title(repo: Repository) -> Iterator[Draft]:
    for release in repo.releases:
        yield lookup(
            f"What is the title of release {release.tag} of {repo.path}?", "title", release.codename, RELEASES
        )


@per_repository
def release_author(repo: Repository) -> Iterator[Draft]:
    for release in repo.releases:
        yield lookup(
            f"Who published release {release.tag} of {repo.path}?", "username", release.author, RELEASES
        )


@per_repository
def commit_author(repo: Repository) -> Iterator[Draft]:
    for commit in repo.commits:
        yield lookup(
            f'Who made the commit "{commit.message}" in {repo.path}?', "username", commit.author, COMMITS
        )


@per_repository
def default_setting(repo: Repository) -> Iterator[Draft]:
    for setting in ("port", "timeout"):
        question = f"Which {setting} does the code of {repo.path} set by default?"
        yield lookup(question, "number", repo.facts[setting], *to_file("config.toml"))


@per_repository
def python_version(repo: Repository) -> Iterator[Draft]:
    question = f"What is the oldest Python that {repo.path} can be installed with?"
    yield lookup(question, "version number", repo.facts["python"], *to_file("docs/install.md"))


@per_repository
def wiki_fact(repo: Repository) -> Iterator[Draft]:
    source = f"According to the wiki of {repo.path},"
    yield lookup(
        f"{source} which server does it run on?", "name", repo.facts["server"], *to_wiki_page("Operations")
    )
    yield lookup(
        f"{source} which extension is for emergencies?",
        "number",
        repo.facts["extension"],
        *to_wiki_page("Contacts"),
    )


@per_repository
def milestone_due(repo: Repository) -> Iterator[Draft]:
    for milestone in repo.milestones:
        question = f'When is the milestone "{milestone.title}" of {repo.path} due?'
        date = f"{milestone.due:%b} {milestone.due.day}, {milestone.due.year}"
        yield lookup(question, "date (as in Jan 5, 2020)", date, *MILESTONES)


def user_location(world: World) -> Iterator[Draft]:
    for user, location in world.users.items():
        yield lookup(f"Where is the user {user} based?", "city", location, *USERS)


def user_team(world: World) -> Iterator[Draft]:
    for organisation in world.organisations:
        for team, members in organisation.teams.items():
            for member in members:
                question = f"Which team of the organization {organisation.name} is {member} in?"
                yield lookup(question, "team name", team, *to_teams(organisation))


def topic_repository(world: World) -> Iterator[Draft]:
    for repo in world.repositories:
        for topic in repo.topics:
            yield lookup(
                f'Which repository has the topic "{topic}"?',
                "name (without its owner)",
                repo.name,
                link("Explore"),
            )


SEEN = (
    issue_author,
    issue_assignee,
    issue_ticket,
    issue_milestone,
    issue_closer,
    pull_reviewer,
    pull_branch,
    release_title,
    commit_author,
    default_setting,
    python_version,
    wiki_fact,
    milestone_due,
    user_location,
    user_team,
)
UNSEEN = (last_commenter, pull_file, release_author, topic_repository)

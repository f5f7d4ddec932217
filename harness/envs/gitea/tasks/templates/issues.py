"""Changes to issues and pull requests."""

from collections.abc import Iterator

from harness.envs.gitea.seed.world import Issue, Pull, Repository, pick
from harness.envs.gitea.tasks.checks import Check, api, collection, issues_but_for
from harness.envs.gitea.tasks.draft import Draft, change, per_repository
from harness.envs.gitea.tasks.routes import ISSUES, to_issue, to_pull
from harness.envs.gitea.tasks.steps import MENU, Step, button, choose, click, fill, link

REPLIES = (
    "Fixed on main",
    "Needs more detail",
    "Still happens today",
    "Planned for next month",
    "Please add a log",
)
TITLES = (
    "Update the logo",
    "Tests fail on Mondays",
    "Remove unused code",
    "Add a changelog",
    "Typo in the footer",
    "Upgrade the database",
    "Support larger fonts",
)
LABELS = "each.labels.map(label => label.name).sort()"
ASSIGNEES = "(each.assignees ?? []).map(user => user.login)"


@per_repository
def close_issue(repo: Repository) -> Iterator[Draft]:
    for issue in repo.open_issues:
        intent = f'Close the issue "{issue.title}" in {repo.path}.'
        yield change(intent, [_state(repo, issue, "closed")], *to_issue(issue), button("Close Issue"))


@per_repository
def reopen_issue(repo: Repository) -> Iterator[Draft]:
    for issue in repo.closed_issues:
        intent = f'Reopen the issue "{issue.title}" in {repo.path}.'
        yield change(intent, [_state(repo, issue, "open")], *to_issue(issue), button("Reopen*"))


@per_repository
def comment_on_issue(repo: Repository) -> Iterator[Draft]:
    for issue in repo.open_issues:
        text = pick(issue.title, REPLIES)
        check = collection(
            f"repos/{repo.path}/issues/{issue.number}/comments",
            "each.body.trim()",
            [*(comment.text for comment in issue.comments), text],
        )
        intent = f'Comment "{text}" on the issue "{issue.title}" in {repo.path}.'
        steps = [fill("Leave a comment", text), button("Comment")]
        yield change(intent, [check, _state(repo, issue, "open")], *to_issue(issue), *steps)


@per_repository
def rename_issue(repo: Repository) -> Iterator[Draft]:
    for issue in repo.open_issues:
        title = pick(issue.title, TITLES)
        check = issues_but_for(repo, issue, title, "each.title", lambda each: each.title)
        intent = f'Change the title of issue #{issue.number} in {repo.path} to "{title}".'
        yield change(
            intent, [check], *to_issue(issue), button("Edit"), fill("[Tt]itle", title), button("Save")
        )


@per_repository
def label_issue(repo: Repository) -> Iterator[Draft]:
    for issue in repo.open_issues:
        label = pick(issue.title, sorted({"urgent", "question", "security", "docs"} - {*issue.labels}))
        labels = ",".join(sorted([*issue.labels, label]))
        check = issues_but_for(repo, issue, labels, LABELS, lambda each: ",".join(sorted(each.labels)))
        intent = f'Add the label "{label}" to the issue "{issue.title}" in {repo.path}.'
        yield change(intent, [check], *to_issue(issue), *_tick("Labels", label))


@per_repository
def assign_issue(repo: Repository) -> Iterator[Draft]:
    for issue in repo.open_issues:
        if not issue.assignee:
            user = pick(issue.title, repo.organisation.members)
            check = issues_but_for(repo, issue, user, ASSIGNEES, lambda each: each.assignee or "")
            intent = f'Assign the issue "{issue.title}" in {repo.path} to {user}.'
            yield change(intent, [check], *to_issue(issue), *_tick("Assignees", user))


@per_repository
def move_issue(repo: Repository) -> Iterator[Draft]:
    for issue in repo.open_issues:
        title = pick(issue.title, (each.title for each in repo.milestones if each.title != issue.milestone))
        check = issues_but_for(
            repo, issue, title, "each.milestone?.title ?? ''", lambda each: each.milestone or ""
        )
        intent = f'Put the issue "{issue.title}" of {repo.path} in the milestone "{title}".'
        yield change(intent, [check], *to_issue(issue), *choose("Milestone", title))


@per_repository
def pin_issue(repo: Repository) -> Iterator[Draft]:
    for issue in repo.open_issues:
        check = collection(f"repos/{repo.path}/issues/pinned", "each.title", [issue.title])
        yield change(
            f'Pin the issue "{issue.title}" in {repo.path}.', [check], *to_issue(issue), button("Pin")
        )


@per_repository
def create_issue(repo: Repository) -> Iterator[Draft]:
    for title in TITLES:
        steps = [ISSUES, link("New Issue"), fill("Title", title), button("Create Issue")]
        yield change(
            f'Create an issue titled "{title}" in {repo.path}.', [_added(repo, "each.title", title)], *steps
        )


@per_repository
def create_triaged_issue(repo: Repository) -> Iterator[Draft]:
    for title in TITLES:
        label = pick(repo.name + title, ("bug", "feature", "docs", "urgent"))
        user = pick(repo.name + title, repo.organisation.members)
        yield change(
            f'Create an issue titled "{title}" in {repo.path}, labelled "{label}" and assigned to {user}.',
            [_added(repo, f"[each.title, {LABELS}, {ASSIGNEES}].join('; ')", f"{title}; {label}; {user}")],
            ISSUES,
            link("New Issue"),
            fill("Title", title),
            *choose("Assignees", user),
            *choose("Labels", label),
            button("Create Issue"),
        )


@per_repository
def merge_pull(repo: Repository) -> Iterator[Draft]:
    for pull in repo.open_pulls:
        # The first click only opens the form.
        steps = [button("Create merge commit"), button("Create merge commit")]
        intent = f'Merge the pull request "{pull.title}" in {repo.path}.'
        yield change(intent, [_pull_state(repo, pull, "merged")], *to_pull(pull), *steps)


@per_repository
def close_pull(repo: Repository) -> Iterator[Draft]:
    for pull in repo.open_pulls:
        intent = f'Close the pull request "{pull.title}" in {repo.path} without merging it.'
        yield change(
            intent, [_pull_state(repo, pull, "closed")], *to_pull(pull), button("Close Pull Request")
        )


def _tick(menu: str, item: str) -> list[Step]:
    """These menus save their ticks when they close."""
    return [*choose(menu, item), click(MENU, menu)]


def _state(repo: Repository, issue: Issue, state: str) -> Check:
    return issues_but_for(
        repo, issue, state, "each.state", lambda each: "closed" if each.closed_by else "open"
    )


def _added(repo: Repository, expression: str, expected: str) -> Check:
    """There is just one new open issue."""
    new = f"it.filter(each => each.number > {repo.pulls[-1].number})"
    return api(f"repos/{repo.path}/issues?type=issues", f"{new}.map(each => {expression})", [expected])


def _pull_state(repo: Repository, pull: Pull, state: str) -> Check:
    states = {each.number: "merged" if each.merged else "open" for each in repo.pulls} | {pull.number: state}
    return collection(
        f"repos/{repo.path}/pulls?state=all",
        "each.number + ' ' + (each.merged ? 'merged' : each.state)",
        (f"{number} {each}" for number, each in states.items()),
    )


SEEN = (
    close_issue,
    comment_on_issue,
    rename_issue,
    label_issue,
    assign_issue,
    pin_issue,
    create_issue,
    create_triaged_issue,
    merge_pull,
)
UNSEEN = (reopen_issue, move_issue, close_pull)

"""Changes to repositories and to the account."""

from collections.abc import Iterator
from pathlib import Path

from harness.envs.gitea.seed.world import ME, Repository, World, pick, shuffled
from harness.envs.gitea.tasks.checks import SITE, api, collection, links
from harness.envs.gitea.tasks.draft import Draft, change, per_repository
from harness.envs.gitea.tasks.routes import ISSUES, MILESTONES, RELEASES, SETTINGS, USERS
from harness.envs.gitea.tasks.steps import ITEM, MENU, button, choose, click, fill, link

NAMES = (
    "sandbox",
    "prototype",
    "cleanup",
    "backlog",
    "handover",
    "rewrite",
    "audit",
    "training",
    "archive",
    "launch",
)
PHRASES = (
    "Under new management",
    "Kept for reference",
    "Work in progress",
    "Ready for testing",
    "Looking for help",
)
CITIES = ("Porto", "Ghent", "Turin", "Perth", "Accra", "Busan", "Cusco", "Tartu", "Dakar", "Bergen")


@per_repository
def star_repository(repo: Repository) -> Iterator[Draft]:
    check = collection(f"repos/{repo.path}/stargazers", "each.login", [*repo.stargazers, ME])
    yield change(f"Star {repo.path}.", [check], button("Star"))


@per_repository
def watch_repository(repo: Repository) -> Iterator[Draft]:
    check = collection(f"repos/{repo.path}/subscribers", "each.login", [ME])
    yield change(f"Subscribe to all the activity of {repo.path}.", [check], button("Watch"))


@per_repository
def fork_repository(repo: Repository) -> Iterator[Draft]:
    check = collection(f"repos/{repo.path}/forks", "each.owner.login", [ME])
    yield change(f"Fork {repo.path} into my own account.", [check], link("Fork"), button("Fork Repository"))


@per_repository
def create_label(repo: Repository) -> Iterator[Draft]:
    for name in NAMES:
        colour = pick(repo.name + name, ("336699", "ff8800", "22aa55"))
        check = collection(
            f"repos/{repo.path}/labels",
            "each.name + ' ' + each.color",
            map(" ".join, {**repo.labels, name: colour}.items()),
        )
        steps = [button("New Label"), fill("Name", name), fill("Color", f"#{colour}"), button("Save")]
        intent = f'Create the label "{name}" in {repo.path}, with the color #{colour}.'
        yield change(intent, [check], ISSUES, link("Labels"), *steps)


@per_repository
def create_milestone(repo: Repository) -> Iterator[Draft]:
    for name in NAMES:
        check = collection(
            f"repos/{repo.path}/milestones", "each.title", [*(each.title for each in repo.milestones), name]
        )
        steps = [link("New Milestone"), fill("Title", name), button("Create Milestone")]
        yield change(f'Create the milestone "{name}" in {repo.path}.', [check], *MILESTONES, *steps)


@per_repository
def close_milestone(repo: Repository) -> Iterator[Draft]:
    for milestone in repo.milestones:
        check = collection(f"repos/{repo.path}/milestones?state=closed", "each.title", [milestone.title])
        intent = f'Close the milestone "{milestone.title}" in {repo.path}.'
        yield change(intent, [check], *MILESTONES, link("Close", after=milestone.title))


@per_repository
def create_branch(repo: Repository) -> Iterator[Draft]:
    merged = repo.pulls[0]
    for name in NAMES:
        old = [f"{pull.branch} {pull.title}" for pull in repo.pulls]
        check = collection(
            f"repos/{repo.path}/branches",
            "each.name + ' ' + each.commit.message.trim()",
            [*old, f"main {merged.title}", f"{name} {merged.title}"],
        )
        steps = [click(MENU, "main"), fill("Filter branch*", name), click(ITEM, f"Create branch*{name}*")]
        yield change(f'Create the branch "{name}" from main in {repo.path}.', [check], *steps)


@per_repository
def publish_release(repo: Repository) -> Iterator[Draft]:
    for major, name in enumerate(shuffled(repo.name, NAMES)[:3], 5):
        tag = f"v{major}.0.0"
        check = collection(
            f"repos/{repo.path}/releases?draft=false",
            "each.tag_name + ' ' + each.name",
            [*(f"{each.tag} {each.codename}" for each in repo.releases), f"{tag} {name}"],
        )
        steps = [
            link("New Release"),
            fill("Tag name", tag),
            fill("Release title", name),
            button("Publish Release"),
        ]
        yield change(
            f'Publish a release of {repo.path} with the tag {tag} and the title "{name}".',
            [check],
            RELEASES,
            *steps,
        )


@per_repository
def describe_repository(repo: Repository) -> Iterator[Draft]:
    for text in PHRASES:
        check = api(f"repos/{repo.path}", "[it.name, it.description.trim()]", [repo.name, text])
        steps = [SETTINGS, fill("Description", text), button("Update Settings")]
        yield change(f'Change the description of {repo.path} to "{text}".', [check], *steps)


@per_repository
def create_wiki_page(repo: Repository) -> Iterator[Draft]:
    for title, text in zip(shuffled(repo.name, NAMES), PHRASES, strict=False):
        checks = [
            collection(
                f"repos/{repo.path}/wiki/pages",
                "each.title",
                [*(Path(name).stem for name in repo.wiki.files), title],
            ),
            api(f"repos/{repo.path}/wiki/page/{title}", "atob(it.content_base64).trim()", text),
        ]
        steps = [link("New Page"), fill("Page title", title), fill("Page content", text), button("Save Page")]
        yield change(
            f'Add a wiki page "{title}" to {repo.path} that says only "{text}".', checks, link("Wiki"), *steps
        )


def create_repository(world: World) -> Iterator[Draft]:
    for name in NAMES:
        check = collection(f"users/{ME}/repos", "each.name", [name])
        steps = [link("New Repository"), fill("Repository Name", name), button("Create Repository")]
        yield change(f'Create a public repository named "{name}" in my own account.', [check], *steps)


def follow_user(world: World) -> Iterator[Draft]:
    for user in world.users:
        if user != ME:
            check = links(".user-cards .name a", [f"/{user}"], f"{SITE}/{ME}?tab=following")
            yield change(f"Follow the user {user}.", [check], *USERS, link(user), button("Follow"))


def set_location(world: World) -> Iterator[Draft]:
    for city in CITIES:
        steps = [
            *choose("Profile and Settings*", "Settings"),
            fill("Location", city),
            button("Update Profile"),
        ]
        yield change(
            f'Set the location on my profile to "{city}".',
            [api(f"users/{ME}", "it.location.trim()", city)],
            *steps,
        )


SEEN = (
    star_repository,
    fork_repository,
    create_milestone,
    close_milestone,
    create_branch,
    publish_release,
    describe_repository,
    create_repository,
    follow_user,
    set_location,
)
UNSEEN = (watch_repository, create_label, create_wiki_page)

"""Pages of a small code host, whose repositories are alike but for their particulars."""

from itertools import count

from agent.actions import Click
from agent.experience import Move, Trajectory
from agent.page import Node, Page

SITE = "http://forge.test"
SECTIONS = {"Issues": "issues", "Wiki": "wiki", "Pull Requests": "pulls"}


def page(repo, section=None, first_id=1, extra=()):
    """`section` is a key of SECTIONS, or None for the repository's front page."""
    owner, name = repo.split("/")
    nodes = [
        Node("link", owner, url=f"{SITE}/{owner}"),
        Node("link", name, url=f"{SITE}/{repo}"),
        *(Node("link", label, url=f"{SITE}/{repo}/{path}") for label, path in SECTIONS.items()),
        Node("textbox", "Search", states=("editable",)),
    ]
    for bid, node in zip(count(first_id), nodes):
        node.id = str(bid)
    content = [f"New in {section}", f"Secret of {name[::-1]}"] if section else ["Read me"]
    root = Node("document", children=[*nodes, *(Node("text", each) for each in content), *extra])
    address = f"{SITE}/{repo}/{SECTIONS[section]}" if section else f"{SITE}/{repo}"
    return Page(address, f"{section or 'Code'} - {name}", root)


def click(on, name):
    return Click(next(bid for bid, node in on.elements.items() if node.name == name))


def move(repo, label, start=None, first_id=1):
    before = page(repo, start, first_id)
    return Move(before, click(before, label), page(repo, label))


def tours(repos):
    """Each section of each repository, from each of its pages, under ever new ids."""
    ids = count(1, 10)
    for repo in repos:
        for start in (None, *SECTIONS):
            for label in SECTIONS:
                yield Trajectory("forge", repo, "Look around.", [move(repo, label, start, next(ids))])

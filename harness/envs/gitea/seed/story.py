"""Fills out the outline in `story.yaml`: who did what and when, and what the files say."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from harness.envs.gitea.seed.world import (
    DAY,
    FOUNDED,
    Comment,
    Commit,
    Issue,
    Milestone,
    Organisation,
    Pull,
    Release,
    Repository,
    World,
    number,
    pick,
    shuffled,
    slug,
)

Outline = Mapping[str, Any]


@cache
def load_world() -> World:
    story = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    organisations = {name: Organisation(name, **fields) for name, fields in story["organisations"].items()}
    repositories = []
    for position, (path, outline) in enumerate(story["repositories"].items()):
        owner, name = path.split("/")
        started = FOUNDED + (1 + 9 * position) * DAY
        repositories.append(_repository(organisations[owner], name, outline, started, story))
    return World(story["users"], list(organisations.values()), repositories)


def _repository(
    organisation: Organisation, name: str, outline: Outline, started: datetime, story: Outline
) -> Repository:
    people = organisation.members
    facts = {
        "port": str(number(f"{name}/port", 4000, 8999)),
        "timeout": str(number(f"{name}/timeout", 11, 99)),
        "python": f"3.{number(f'{name}/python', 8, 14)}.{number(f'{name}/patch', 1, 9)}",
        "server": f"{pick(f'{name}/host', ['atlas', 'nimbus', 'quartz'])}-{number(f'{name}/server', 10, 99)}",
        "extension": str(number(f"{name}/extension", 200, 999)),
    }
    changes = _changes(name, outline, facts)
    commits = [
        Commit(message, pick(f"{name}/{message}", people), started + index * DAY, files)
        for index, (message, files) in enumerate(changes.items())
    ]
    releases = [
        Release(tag, codename, pick(f"{name}/{tag}", people), commit.date)
        for (tag, codename), commit in zip(outline["releases"].items(), commits[-3:], strict=True)
    ]
    issues = [
        _issue(
            name,
            index + 1,
            line,
            started + (12 + 3 * index) * DAY,
            people,
            outline["milestones"],
            story["remarks"],
        )
        for index, line in enumerate(outline["issues"])
    ]
    pulls = []
    for index, title in enumerate(outline["pulls"]):
        author, reviewer, *_ = shuffled(f"{name}/{title}", people)
        branch = f"{author}/{slug(title.split()[-1])}"
        commit = Commit(title, author, issues[-1].date + (3 + index) * DAY, _module(title))
        pulls.append(Pull(len(issues) + index + 1, branch, commit, reviewer, merged=index == 0))
    return Repository(
        organisation,
        name,
        outline["description"],
        outline["topics"],
        story["labels"],
        facts,
        commits,
        Commit("Write the wiki", people[0], commits[-1].date, _wiki(name, facts)),
        [
            Milestone(title, started + number(f"{name}/{title}", 100, 270) * DAY)
            for title in outline["milestones"]
        ],
        releases,
        issues,
        pulls,
        shuffled(f"{name}/stars", people)[: number(f"{name}/stars", 1, 5)],
    )


def _issue(
    repository: str,
    index: int,
    line: str,
    date: datetime,
    people: Sequence[str],
    milestones: Sequence[str],
    remarks: Sequence[str],
) -> Issue:
    key = f"{repository}#{index}"
    label, title = line.split(": ")
    author, assignee, closer, *_ = shuffled(f"{key}/people", people)
    comments = [
        Comment(commenter, remark)
        for commenter, remark in zip(shuffled(f"{key}/by", people), shuffled(key, remarks), strict=False)
    ]
    return Issue(
        index,
        title,
        author,
        date,
        ticket=number(f"{key}/ticket", 10000, 99999),
        labels=[label, "urgent"] if number(f"{key}/urgent", 1, 6) == 1 else [label],
        assignee=assignee if number(f"{key}/assigned", 1, 5) <= 3 else None,
        milestone=pick(f"{key}/milestone", [*milestones, None]),
        comments=comments[: number(f"{key}/comments", 0, 3)],
        closed_by=closer if (index + len(repository)) % 4 == 0 else None,
    )


def _changes(name: str, outline: Outline, facts: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """The files that each commit writes, by its message."""
    return {
        "Start the project": {"README.md": f"# {name}\n\n{outline['description']}.\n"},
        "Add the default settings": {
            "config.toml": f"port = {facts['port']}\ntimeout = {facts['timeout']}\n",
        },
        "Describe the installation": {
            "docs/install.md": f"# Installation\n\nThis project needs Python {facts['python']} or later.\n",
            "docs/usage.md": f"# Usage\n\nRun `{name} --help` for the options.\n",
        },
        **{message: _module(message) for message in outline["commits"]},
    }


def _module(purpose: str) -> dict[str, str]:
    return {f"src/{slug(purpose.split()[-1])}.py": f'"""{purpose}."""\n'}


def _wiki(name: str, facts: Mapping[str, str]) -> dict[str, str]:
    return {
        "Home.md": f"Notes for the people who run {name}.\n",
        "Operations.md": f"Production runs on the server {facts['server']}.\n",
        "Contacts.md": f"In an emergency, call extension {facts['extension']}.\n",
    }

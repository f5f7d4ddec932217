"""The site's contents as plain values. The seed, the tasks and their answers are all built from them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

ME = "pilot"
"""The account that the agent uses. It owns every organisation."""
PASSWORD = "public-fixture-password"
"""Of every account."""
FOUNDED = datetime(2024, 1, 8, 12, tzinfo=UTC)
DAY = timedelta(days=1)


def number(key: str, low: int, high: int) -> int:
    """An arbitrary number in low..high. Unlike `random`, it is the same in every version of Python."""
    return low + int.from_bytes(hashlib.sha256(key.encode()).digest()) % (high - low + 1)


def shuffled[T](key: str, items: Iterable[T]) -> list[T]:
    return [
        item for _, item in sorted(enumerate(items), key=lambda pair: number(f"{key}/{pair[0]}", 0, 2**64))
    ]


def pick[T](key: str, items: Iterable[T]) -> T:
    return shuffled(key, items)[0]


@dataclass(frozen=True)
class Organisation:
    name: str
    description: str
    location: str
    teams: Mapping[str, Sequence[str]]

    @property
    def members(self) -> list[str]:
        """Everyone but the owner."""
        return [member for team in self.teams.values() for member in team]


@dataclass(frozen=True)
class Commit:
    message: str
    author: str
    date: datetime
    files: Mapping[str, str]


@dataclass(frozen=True)
class Comment:
    author: str
    text: str


@dataclass(frozen=True)
class Issue:
    number: int
    title: str
    author: str
    date: datetime
    ticket: int
    """A number that only the issue's description gives."""
    labels: Sequence[str]
    assignee: str | None
    milestone: str | None
    comments: Sequence[Comment]
    closed_by: str | None

    @property
    def body(self) -> str:
        return f"First reported in support ticket {self.ticket}."


@dataclass(frozen=True)
class Pull:
    number: int
    branch: str
    commit: Commit
    reviewer: str
    merged: bool

    @property
    def title(self) -> str:
        return self.commit.message


@dataclass(frozen=True)
class Milestone:
    title: str
    due: datetime


@dataclass(frozen=True)
class Release:
    tag: str
    codename: str
    author: str
    date: datetime


@dataclass(frozen=True)
class Repository:
    organisation: Organisation
    name: str
    description: str
    topics: Sequence[str]
    labels: Mapping[str, str]
    """Each label's colour."""
    facts: Mapping[str, str]
    """What its files and wiki state."""
    commits: Sequence[Commit]
    """Of `main`, oldest first, before any pull request. The last ones are tagged for the releases."""
    wiki: Commit
    milestones: Sequence[Milestone]
    releases: Sequence[Release]
    issues: Sequence[Issue]
    pulls: Sequence[Pull]
    stargazers: Sequence[str]

    @property
    def path(self) -> str:
        return f"{self.organisation.name}/{self.name}"

    @property
    def open_issues(self) -> list[Issue]:
        return [issue for issue in self.issues if not issue.closed_by]

    @property
    def closed_issues(self) -> list[Issue]:
        return [issue for issue in self.issues if issue.closed_by]

    @property
    def open_pulls(self) -> list[Pull]:
        return [pull for pull in self.pulls if not pull.merged]


@dataclass(frozen=True)
class World:
    users: Mapping[str, str]
    """Each handle's location."""
    organisations: Sequence[Organisation]
    repositories: Sequence[Repository]


def slug(words: str) -> str:
    return words.lower().replace(" ", "-")

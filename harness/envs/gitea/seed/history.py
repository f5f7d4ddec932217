"""Writes Git repositories directly, so that each commit has the same date and hash on every machine."""

import subprocess
from collections.abc import Mapping
from pathlib import Path

from harness.envs.gitea.seed.world import Commit, Repository


def email(handle: str) -> str:
    return f"{handle}@example.org"


def write_history(repository: Repository, root: Path, environment: Mapping[str, str]) -> None:
    """The repository and its wiki, where Gitea keeps them under `root`."""
    commits = repository.commits
    stream = [_commit("main", commit, mark) for mark, commit in enumerate(commits, 1)]
    marks = {commit.date: mark for mark, commit in enumerate(commits, 1)}
    stream += [f"reset refs/tags/{each.tag}\nfrom :{marks[each.date]}\n" for each in repository.releases]
    tip = len(commits)
    for mark, pull in enumerate(repository.pulls, tip + 1):
        stream.append(_commit(pull.branch, pull.commit, mark, parent=tip))
        if pull.merged:
            tip = mark
    _import(root / f"{repository.path}.git", "".join(stream), environment)
    _import(root / f"{repository.path}.wiki.git", _commit("main", repository.wiki, 1), environment)


def _commit(branch: str, commit: Commit, mark: int, parent: int | None = None) -> str:
    """In the format of `git fast-import`."""
    return "".join(
        [
            f"commit refs/heads/{branch}\nmark :{mark}\n",
            f"committer {commit.author} <{email(commit.author)}> {commit.date.timestamp():.0f} +0000\n",
            _data(f"{commit.message}\n"),
            f"from :{parent}\n" if parent else "",
            *(f"M 644 inline {path}\n{_data(text)}" for path, text in commit.files.items()),
        ]
    )


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"


def _import(folder: Path, stream: str, environment: Mapping[str, str]) -> None:
    folder.mkdir(parents=True)
    init = ["git", "init", "--quiet", "--bare", "--template=", "--initial-branch=main"]
    subprocess.run(init, cwd=folder, env=environment, check=True)
    subprocess.run(
        ["git", "fast-import", "--quiet"], input=stream.encode(), cwd=folder, env=environment, check=True
    )

import sys

import pytest

from agent.errors import SetupError
from harness.envs.gitea import install
from harness.envs.gitea.server.binary import find_gitea, gitea_version

# Like the real ones, it takes the folder from the argument after --prefix.
INSTALLER = """
while [ "$1" != --prefix ]; do shift; done
/bin/mkdir -p "$2/bin"
/bin/cp "$0" "$2/bin/gitea"
"""


def program(path, script=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path.resolve()


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    program(tmp_path / "path/git")
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setattr(sys, "executable", str(program(tmp_path / "venv/bin/python")))
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "venv"))
    monkeypatch.setattr(install, "user_cache_path", lambda name: tmp_path / "cache")


def test_the_config_comes_before_path_and_path_before_the_virtual_environment(tmp_path):
    with pytest.raises(SetupError, match=r"harness\.envs\.gitea\.install"):
        find_gitea()
    for folder in ("venv/bin", "path"):
        assert program(tmp_path / folder / "gitea") == find_gitea()
    assert program(tmp_path / "own") == find_gitea(tmp_path / "own")
    with pytest.raises(SetupError, match=r"env\.binary=.*missing"):
        find_gitea(tmp_path / "missing")


def test_another_program_or_a_build_without_sqlite_is_refused(tmp_path):
    assert gitea_version(program(tmp_path / "a", "echo Gitea version 1.25.5 built with: sqlite")) == "1.25.5"
    for banner in ("git version 2.40", "gitea version 1.25.5 built with: bindata"):
        with pytest.raises(SetupError, match="not a Gitea built with SQLite"):
            gitea_version(program(tmp_path / "a", f"echo {banner}"))


@pytest.mark.parametrize("installer", install.INSTALLERS)
def test_it_is_installed_after_a_failed_try_and_linked(tmp_path, installer):
    program(tmp_path / "path" / installer, INSTALLER + "exit 1")
    with pytest.raises(SetupError, match="could not install"):
        install.install()
    program(tmp_path / "path" / installer, INSTALLER)
    assert install.install().is_relative_to((tmp_path / "cache").resolve())
    assert (tmp_path / "venv/bin/gitea").is_symlink()


def test_without_an_installer_it_says_how():
    with pytest.raises(SetupError, match=r"docs\.gitea\.com"):
        install.install()

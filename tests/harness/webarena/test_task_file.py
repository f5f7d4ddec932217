import hashlib
import zipfile

import pytest

from agent.errors import SetupError
from harness.envs.webarena import task_file

CONTENT = b"[]"


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    """A wheel of our own, which pip finds through the user's settings."""
    path = tmp_path / "browsergym_webarenalite-0.14.3-py3-none-any.whl"
    info = "browsergym_webarenalite-0.14.3.dist-info"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(task_file.MEMBER, CONTENT)
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\n")
        metadata = (
            "Metadata-Version: 2.1\nName: browsergym-webarenalite\nVersion: 0.14.3\nRequires-Dist: absent\n"
        )
        archive.writestr(f"{info}/METADATA", metadata)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return path


def test_the_file_is_fetched_once_and_again_if_it_is_damaged(wheel, monkeypatch):
    monkeypatch.setattr(task_file, "SHA256", hashlib.sha256(CONTENT).hexdigest())

    path = task_file.lite_task_file()
    wheel.unlink()
    assert task_file.lite_task_file().read_bytes() == CONTENT
    assert list(path.parent.iterdir()) == [path]

    path.write_text("[")
    with pytest.raises(SetupError, match=r"pip could not download.*env\.file"):
        task_file.lite_task_file()


def test_a_file_with_another_hash_is_not_cached(wheel, tmp_path):
    with pytest.raises(SetupError, match="published hash"):
        task_file.lite_task_file()

    assert not list((tmp_path / "cache").rglob("*.json"))

"""The seeded state, built once for each version of the seed and of Gitea."""

import hashlib
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from platformdirs import user_cache_path

from harness.envs.gitea.seed.populate import populate
from harness.envs.gitea.seed.story import load_world
from harness.envs.gitea.server.binary import gitea_version
from harness.envs.gitea.server.process import CONFIG, Server
from harness.terminal import open_console


async def seeded_state(binary: Path) -> Path:
    """A folder to start a `Server` from."""
    state = user_cache_path("forelook") / "gitea" / f"seed-{_key(binary)}"
    if not state.exists():
        open_console(stderr=True).print("Seeding Gitea. This happens once, and takes about half a minute.")
        await _build(binary, state)
    return state


def _key(binary: Path) -> str:
    sources = [CONFIG, *sorted(path for path in Path(__file__).parent.glob("*.*") if path.is_file())]
    digest = hashlib.sha256(gitea_version(binary).encode())
    for source in sources:
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


async def _build(binary: Path, state: Path) -> None:
    """`state` appears whole or not at all, however many runs build it at once."""
    state.parent.mkdir(parents=True, exist_ok=True)
    async with Server(binary) as server:
        await populate(server, load_world())
        with tempfile.TemporaryDirectory(dir=state.parent) as scratch:
            draft = Path(scratch) / "state"
            # Gitea writes the hooks again when it starts in a new folder.
            for kept in ("gitea-repositories", "avatars"):
                shutil.copytree(server.data / kept, draft / kept, ignore=shutil.ignore_patterns("hooks"))
            with closing(sqlite3.connect(server.database)) as database:
                database.execute("VACUUM INTO ?", (str(draft / server.database.name),))
            try:
                draft.rename(state)
            except OSError:
                if not state.exists():
                    raise

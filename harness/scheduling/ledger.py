"""What all of this user's runs have done to a deployment, which outlives any one run folder."""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

import filelock
import platformdirs

from agent.errors import SetupError
from agent.files import write_whole
from agent.records import Record


class Change(Record):
    folder: Path
    time: float


class Ledger:
    """For each site's address, a lock and a note of the last run to write since a reset."""

    def __init__(self, addresses: Mapping[str, str]) -> None:
        self.sites = frozenset(addresses)
        self._addresses = addresses
        self._folder = platformdirs.user_cache_path("forelook") / "sites"

    def _file(self, site: str, suffix: str) -> Path:
        self._folder.mkdir(parents=True, exist_ok=True)
        return self._folder / (quote(self._addresses[site], safe="") + suffix)

    @contextmanager
    def held(self, sites: Collection[str], alone: bool) -> Iterator[None]:
        """Runs that only read may share a site. One that writes or resets needs it alone."""
        with ExitStack() as stack:
            # Once for each address, or two sites at one would lock each other out.
            for site in {self._addresses[site]: site for site in self.sites.intersection(sites)}.values():
                lock = filelock.ReadWriteLock(self._file(site, ".lock"), blocking=False, is_singleton=False)
                stack.callback(lock.close)
                try:
                    stack.enter_context(lock.write_lock() if alone else lock.read_lock())
                except filelock.Timeout as error:
                    raise SetupError(
                        f"Another run on this machine is using {self._addresses[site]}, and one would "
                        "change what the other sees. Let it finish, or use another deployment."
                    ) from error
            yield

    def changes(self) -> dict[str, Change]:
        files = {site: self._file(site, ".json") for site in self._addresses}
        return {site: Change.model_validate_json(f.read_bytes()) for site, f in files.items() if f.exists()}

    def note_change(self, sites: Collection[str], folder: Path) -> None:
        change = Change(folder=folder.resolve(), time=time.time())
        for site in self.sites.intersection(sites):
            write_whole(self._file(site, ".json"), change.model_dump_json())

    def note_reset(self) -> None:
        for site in self._addresses:
            self._file(site, ".json").unlink(missing_ok=True)

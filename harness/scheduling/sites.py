"""The state of the sites that a run's episodes share."""

import math
import shlex
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol, runtime_checkable

from agent.errors import SetupError
from harness.environment import Task
from harness.scheduling.journal import Journal
from harness.scheduling.ledger import Ledger
from harness.scheduling.plan import Job, Pair, misses_earlier_writers
from harness.scheduling.reset import ResetSettings, reset_sites

INHERITED = "played on sites that another run had changed, with no known reset since"
UNDONE = "played after a reset had undone its arm's earlier writers"


@runtime_checkable
class Resettable(Protocol):
    """An environment whose shared sites the user may know how to reset."""

    @property
    def reset(self) -> ResetSettings: ...


@runtime_checkable
class Deployed(Protocol):
    """An environment that knows more of its shared sites than their names."""

    @property
    def addresses(self) -> Mapping[str, str]:
        """The URL of each site, used or not, by which one run learns what another has done to it."""

    @property
    def one_at_a_time(self) -> Collection[str]:
        """Sites where even two readers would disturb each other."""

    async def wait_until_ready(self) -> None:
        """Called after each reset. Raises SetupError if the sites do not come back."""


def changing_addresses(env: object) -> dict[str, str]:
    """An environment's `addresses`, less its `unchanging_sites`, which any number of runs may share."""
    unchanging = getattr(env, "unchanging_sites", ())
    return {site: url for site, url in getattr(env, "addresses", {}).items() if site not in unchanging}


def sites_of(env: object, task: Task) -> frozenset[str]:
    """The task's sites under all their names: others at the same address, and its `origins_by_task`."""
    addresses = changing_addresses(env)
    used = {addresses[site] for site in task.sites if site in addresses}
    aliases = (site for site, address in addresses.items() if address in used)
    return frozenset([*task.sites, *aliases, *getattr(env, "origins_by_task", {}).get(task.id, ())])


class SharedSites:
    """Keeps track of the state of a run's sites, and has them reset."""

    def __init__(
        self, env: object, jobs: Sequence[Job], folder: Path, say: Callable[[str], None], name: str
    ) -> None:
        """`name` is the deployment's, in a run that names them."""
        self._deployment = env if isinstance(env, Deployed) else None
        self._jobs = jobs
        self._names = frozenset(site for job in jobs for site in job.sites)
        self._folder = folder
        self._say = say
        self._key = f"deployments.{name}.reset" if name else "env.reset"
        self.reset = env.reset if isinstance(env, Resettable) else ResetSettings()
        self.journal = Journal(folder / "deployments" / name if name else folder)
        self._ledger = Ledger(changing_addresses(env) if self._deployment else {})

    def held(self, pending: Sequence[Job]) -> AbstractContextManager[None]:
        """Keeps other runs off the sites, as far as they and this one would disturb each other."""
        if self.reset.automatic:
            return self._ledger.held(self._ledger.sites, alone=True)
        return self._ledger.held(self._names, alone=any(map(self.locks, pending)))

    def locks(self, job: Job) -> Collection[str]:
        if job.writes:
            return job.sites
        return job.sites.intersection(self._deployment.one_at_a_time if self._deployment else ())

    def flags(self, job: Job, finished: Collection[Pair]) -> list[str]:
        """How the state that `job` is about to start on differs from that of an undisturbed run."""
        flags = [INHERITED] if job.sites and job.sites & self.journal.inherited() else []
        if job.writes and misses_earlier_writers(job, self._jobs, finished, self.journal.history()):
            flags.append(UNDONE)
        return flags

    def note_write(self, job: Job) -> None:
        # In this order, a ledger entry newer than the journal's is always another run's.
        self._ledger.note_change(job.sites, self._folder)
        self.journal.note("write", job.sites, job.pair)

    def take_stock(self, finished: Collection[Pair]) -> None:
        """Work out what state the sites are in as the run starts or resumes."""
        if not self._names:
            return
        # Another run's change voids a code, since the reset may have come before it.
        self._notice_other_runs()
        self._accept_confirmation()
        known = {site for entry in self.journal.entries if entry.event == "opened" for site in entry.sites}
        if new := self._names - known:
            # Sites are taken on trust only where we cannot reset them, and no lost journal may hide a write.
            self.journal.note("opened", new)
            written = any(job.writes and job.pair in finished and job.sites & new for job in self._jobs)
            if self.reset.automatic or written:
                self.journal.note("spoiled", new)
        if not self.reset.automatic and any(job.writes for job in self._jobs):
            self._say(
                f"No reset is configured ({self._key}.url or {self._key}.command), so the sites are taken to "
                "have started in their first state. Every arm's read-only tasks run, then one arm's writing "
                "tasks. Before another arm's, the run stops and asks you to reset the sites by hand."
            )

    def _accept_confirmation(self) -> None:
        code = self.reset.done
        if code and code == self.journal.awaited_code:
            self._ledger.note_reset()
            self.journal.note("reset", code=code)
        elif code and not self.journal.has_used(code):
            self._say(
                f"{self._key}.done={code} is ignored: this run is not waiting for a reset with that code."
            )

    def _notice_other_runs(self) -> None:
        ours = {site: entry.time for entry in self.journal.entries for site in entry.sites}
        stopped = self.journal.entries[-1].time if self.journal.entries else math.inf
        changes = self._ledger.changes()
        since = {site for site, change in changes.items() if change.time > ours.get(site, stopped)}
        if since:
            self.journal.note("spoiled", since)
            self._say(f"Another run has changed {_listed(since)} since this one stopped, so a reset is due.")
        for site, change in changes.items():
            if site in self._names - ours.keys() - since and not self.reset.automatic:
                self.journal.note("inherited", [site])
                self._say(
                    f"Warning: the run in {change.folder} changed {site} on {time.ctime(change.time)}. "
                    "Unless you have reset it since, stop, reset it and start again in a new folder: on "
                    "changed state, tasks can pass with no action or have other answers."
                )

    async def restore(self, waiting: Sequence[Job]) -> None:
        """Reset the sites, or stop the run and ask the user to."""
        if not self.reset.automatic:
            changed = self.journal.history().keys() & {site for job in waiting for site in job.sites}
            arms = _listed({job.arm for job in waiting})
            raise SetupError(
                f"The sites need a reset: {len(waiting)} episodes of {arms} remain, and would start on what "
                f"earlier episodes changed in {_listed(changed)}.\n"
                "Reset all the sites by hand (docs/webarena.md shows how), then run the same command with\n"
                f"  out={shlex.quote(str(self._folder))} {self._key}.done={self.journal.ask_for_reset()}\n"
                f"That code confirms this one reset. To have resets done for you, set {self._key}.url or "
                f"{self._key}.command instead."
            )
        self._say("Resetting the sites, which may take some minutes.")
        # A reset that fails half-way leaves them in no known state.
        everywhere = self._names | self._ledger.sites
        self._ledger.note_change(everywhere, self._folder)
        self.journal.note("spoiled", everywhere)
        await reset_sites(self.reset, self.journal.path.with_name("reset.log"), self._say)
        self._ledger.note_reset()
        self.journal.note("reset")
        if self._deployment:
            await self._deployment.wait_until_ready()


def _listed(names: Collection[str]) -> str:
    return ", ".join(sorted(names))

"""What a run has done to its sites, kept in the run folder so that it outlives a crash."""

import os
import secrets
import time
from collections import defaultdict
from collections.abc import Collection
from itertools import takewhile
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from agent.errors import SetupError
from agent.records import FORMAT_VERSION, Record
from harness.scheduling.plan import UNKNOWN, Pair

Event = Literal["opened", "inherited", "write", "spoiled", "reset_asked", "reset"]


class Entry(Record):
    format: int = FORMAT_VERSION
    event: Event
    time: float = Field(default_factory=time.time)
    sites: tuple[str, ...] = ()
    pair: Pair = UNKNOWN
    """The arm and task of a `write`, which is noted before it starts."""
    code: str | None = None
    """Confirms one reset by hand."""


class Journal:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "schedule.jsonl"
        self.entries = self._read() if self.path.exists() else []

    def _read(self) -> list[Entry]:
        whole, newline, _torn = self.path.read_bytes().rpartition(b"\n")
        # Nothing starts until its line is on disk, so a line cut short stands for nothing.
        os.truncate(self.path, len(whole + newline))
        try:
            return [Entry.model_validate_json(line) for line in whole.splitlines() if line.strip()]
        except ValidationError as error:
            raise SetupError(
                f"{self.path} is damaged. Delete it, and the run goes on after a reset of the sites."
            ) from error

    def note(
        self, event: Event, sites: Collection[str] = (), pair: Pair = UNKNOWN, code: str | None = None
    ) -> None:
        entry = Entry(event=event, sites=tuple(sorted(sites)), pair=pair, code=code)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            print(entry.model_dump_json(), file=file, flush=True)
            os.fsync(file.fileno())
        self.entries.append(entry)

    def history(self) -> dict[str, list[Pair]]:
        """Who has changed each site since the last reset."""
        changes: dict[str, list[Pair]] = defaultdict(list)
        for entry in self.entries:
            if entry.event == "reset":
                changes.clear()
            elif entry.event in ("write", "spoiled"):
                for site in entry.sites:
                    changes[site].append(entry.pair)
        return dict(changes)

    def inherited(self) -> set[str]:
        """The sites that this run took as another run had left them, and has not had reset since."""
        since_reset = takewhile(lambda entry: entry.event != "reset", reversed(self.entries))
        return {site for entry in since_reset if entry.event == "inherited" for site in entry.sites}

    @property
    def awaited_code(self) -> str | None:
        """The code of the reset that the user was asked for, unless anything has happened since."""
        return self.entries[-1].code if self.entries and self.entries[-1].event == "reset_asked" else None

    def ask_for_reset(self) -> str:
        """Random, so that no command written earlier, or for another run, can confirm it."""
        code = self.awaited_code or f"r{secrets.token_hex(3)}"
        if code != self.awaited_code:
            self.note("reset_asked", code=code)
        return code

    def has_used(self, code: str) -> bool:
        return any(entry.event == "reset" and entry.code == code for entry in self.entries)

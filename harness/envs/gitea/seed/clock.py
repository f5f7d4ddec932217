"""Gitea stamps everything with the real time. This notes when each stamp belongs in the story."""

import re
import sqlite3
import time
from datetime import datetime

TIME_COLUMN = re.compile("unix|time|created|updated")


class Clock:
    def __init__(self, database: sqlite3.Connection, now: datetime) -> None:
        self.now = now
        self._database = database
        self._real_since = time.time() - 3600
        self._stamps: dict[tuple[str, str, int], datetime] = {}
        columns = database.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND c.type = 'INTEGER'"
        )
        self._columns = [(table, column) for table, column in columns if TIME_COLUMN.search(column)]

    def advance(self, to: datetime) -> None:
        """Only reads, since a write from outside makes any of Gitea's that is under way fail."""
        for table, column in self._columns:
            query = f'SELECT rowid FROM "{table}" WHERE "{column}" > ?'
            for (row,) in self._database.execute(query, (self._real_since,)):
                self._stamps.setdefault((table, column, row), self.now)
        self.now = to

    def backdate(self) -> None:
        """Give each stamp the story's time at which it first appeared. Gitea must be idle."""
        self.advance(self.now)
        with self._database:
            for (table, column, row), date in self._stamps.items():
                update = f'UPDATE "{table}" SET "{column}" = ? WHERE rowid = ?'
                self._database.execute(update, (int(date.timestamp()), row))

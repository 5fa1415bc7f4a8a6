"""A small disposable key-value cache, for answers that are slow to work out."""

import json
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
_MOST_ROWS = 400_000


class Memo:
    """Any failure reads as a miss. Keys must name everything that the value depends on."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._db: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def _run(self, work: Callable[[sqlite3.Connection], T], fallback: T) -> T:
        try:
            if self._db is None:
                self._db = sqlite3.connect(self._path or ":memory:", 0.25, check_same_thread=False)
                self._db.execute("PRAGMA synchronous = OFF")
                self._db.execute("CREATE TABLE IF NOT EXISTS memo(key TEXT PRIMARY KEY, value TEXT)")
            with self._db:
                return work(self._db)
        except (sqlite3.DatabaseError, ValueError) as error:
            self.close()
            if self._path and not isinstance(error, sqlite3.OperationalError):
                with suppress(OSError):
                    self._path.unlink()
            return fallback

    def get(self, key: str) -> Any:
        def read(db: sqlite3.Connection) -> Any:
            row = db.execute("SELECT value FROM memo WHERE key = ?", (key,)).fetchone()
            return json.loads(row[0]) if row else None

        return self._run(read, None)

    def texts(self, prefix: str) -> dict[str, str]:
        """Every text stored by `put_texts` under the prefix, by the rest of its key."""
        query = "SELECT substr(key, ?), value FROM memo WHERE key >= ? AND key < ?"
        return self._run(lambda db: dict(db.execute(query, (len(prefix) + 1, prefix, prefix + "\uffff"))), {})

    def put(self, key: str, value: Any) -> None:
        self.put_texts("", {key: json.dumps(value)})

    def put_texts(self, prefix: str, texts: Mapping[str, str]) -> None:
        def write(db: sqlite3.Connection) -> None:
            db.executemany(
                "REPLACE INTO memo VALUES (?, ?)", [(prefix + key, text) for key, text in texts.items()]
            )
            db.execute("DELETE FROM memo WHERE rowid <= (SELECT max(rowid) FROM memo) - ?", (_MOST_ROWS,))

        self._run(write, None)

    def remember(self, key: str, work_out: Callable[[], T]) -> T:
        """The value must survive a trip through JSON."""
        known = self.get(key)
        if known is None:
            known = [work_out()]
            self.put(key, known)
        value: T = known[0]
        return value

    def clear(self) -> None:
        self._run(lambda db: db.execute("DELETE FROM memo"), None)

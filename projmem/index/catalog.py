"""The SQLite catalog. It is compared with its feed before each use, and rebuilds itself when damaged."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from projmem.index import tables
from projmem.index.feed import Feed
from projmem.model.errors import Warn
from projmem.model.results import Progress, no_progress

BUSY_SECONDS = 5.0
# Takes a JSON list, so that no query meets the limit on parameters.
IN_LIST = "IN (SELECT value FROM json_each(?))"
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)


class Catalog:
    """With no path, or one that is busy or cannot be written, it works in memory."""

    def __init__(self, path: Path | None, feed: Feed, warn: Warn) -> None:
        self.path = path
        self.feed = feed
        self._warn = warn
        self._db: sqlite3.Connection | None = None
        self._inode: int | None = None

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def _current_inode(self) -> int | None:
        with suppress(OSError):
            return self.path.stat().st_ino if self.path else None
        return None

    def _open(self, path: Path | None) -> sqlite3.Connection:
        self.close()
        # No WAL: its shared memory does not work on network or read-only file systems.
        db = sqlite3.connect(path or ":memory:", BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        self._db, self._inode = db, self._current_inode()
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA cache_size = -32000")
        db.execute("PRAGMA secure_delete = OFF")
        return db

    def refresh(self, only: Iterable[str] | None = None, progress: Progress = no_progress) -> None:
        """Catch up with the feed. `only` names the units that may have changed since the last time."""
        try:
            db = self._db
            if db is None or self._inode != self._current_inode():
                db, only = self._open(self.path), None
            self._catch_up(db, only, progress)
        except sqlite3.DatabaseError as error:
            self._recover(error)

    def rebuild(self, progress: Progress = no_progress) -> None:
        self._discard()
        self.refresh(progress=progress)

    def _discard(self) -> None:
        self.close()
        for suffix in ("-journal", "") if self.path else ():
            with suppress(OSError):
                Path(f"{self.path}{suffix}").unlink()

    def _recover(self, error: sqlite3.DatabaseError) -> None:
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGED:
            self._discard()
        with suppress(sqlite3.DatabaseError):
            if self._db is None or self._inode != self._current_inode():
                return self._catch_up(self._open(self.path), None, no_progress)
        self._warn(f"The search cache cannot be updated ({error}), so the files were read directly.")
        return self._catch_up(self._open(None), None, no_progress)

    def _stale_names(self, db: sqlite3.Connection) -> list[str]:
        present = self.feed.scan()
        stale = [
            name
            for name, stamp in db.execute("SELECT name, stamp FROM files")
            if present.pop(name, None) != stamp
        ]
        return stale + sorted(present)

    def _catch_up(self, db: sqlite3.Connection, only: Iterable[str] | None, progress: Progress) -> None:
        is_new = not db.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchone()
        names = [] if is_new else self._stale_names(db) if only is None else list(only)
        if not (names or is_new):
            return
        db.execute("BEGIN IMMEDIATE")
        try:
            if not db.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchone():
                tables.create(db)
            if is_new:
                names = self._stale_names(db)
            # Each unit is loaded under the write lock, so an older scan cannot undo a newer one.
            changes = []
            for done, name in enumerate(names, 1):
                if name.isprintable() and (change := tables.put(db, name, self.feed.load(name))):
                    changes.append(change)
                progress("Reading", done, len(names))
            if changes:
                tables.settle(db, *map(sum, zip(*changes, strict=True)))
            db.execute("COMMIT")
        finally:
            if db.in_transaction:
                db.execute("ROLLBACK")

    def rows(self, query: str, parameters: Sequence[Any] = ()) -> list[Any]:
        if self._db is None:
            self.refresh()
        try:
            return self._fetch(query, parameters)
        except sqlite3.DatabaseError as error:
            self._recover(error)
            return self._fetch(query, parameters)

    def _fetch(self, query: str, parameters: Sequence[Any]) -> list[Any]:
        assert self._db is not None
        return self._db.execute(query, parameters).fetchall()

    def column(self, query: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return [row[0] for row in self.rows(query, parameters)]

    @property
    def generation(self) -> str:
        """Changes whenever an entry does."""
        return str(self.column("SELECT generation FROM meta")[0])

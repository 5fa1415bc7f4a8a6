"""A small SQLite file of private state, which hooks that run in parallel take turns to change."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from projmem.index import rehearsal
from projmem.index.replay import BUSY_SECONDS, OPENING
from projmem.index.sealed import delete_database, is_damage
from projmem.model.errors import ProjmemError


def is_read_only(path: Path) -> bool:
    """Codex, for one, gives its agent's shell a read-only `.git`."""
    return path.exists() and not os.access(path, os.W_OK)


def _begin(path: Path | None, schema: str) -> sqlite3.Connection:
    to_copy = path if path and is_read_only(path) else None
    name = path if path and not to_copy else ":memory:"
    kind = rehearsal.NotingConnection if name == path and rehearsal.current.get() else sqlite3.Connection
    db = sqlite3.connect(name, timeout=BUSY_SECONDS, isolation_level=None, factory=kind)
    try:
        if to_copy:
            with closing(sqlite3.connect(to_copy, timeout=BUSY_SECONDS)) as original:
                original.execute("BEGIN").execute("PRAGMA schema_version")  # `backup` would wait without end
                original.backup(db)
        for statement in (*OPENING, *schema.split(";")):
            db.execute(statement)
    except (sqlite3.DatabaseError, UnicodeDecodeError):
        db.close()
        raise
    return db


def _begin_or_replace(path: Path, schema: str) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        return _begin(path, schema)
    except sqlite3.OperationalError:  # busy or read-only, which is no damage
        raise
    except (sqlite3.DatabaseError, UnicodeDecodeError):  # SQLite's message may quote damaged bytes
        path.unlink()
        return _begin(path, schema)


@contextmanager
def transaction(path: Path | None, schema: str) -> Iterator[sqlite3.Connection]:
    """A damaged file is replaced. If the file cannot be written, the changes last for this block only."""
    db = None
    with suppress(OSError, sqlite3.OperationalError):
        db = _begin_or_replace(path, schema) if path else None
    with closing(db or _begin(None, schema)) as opened:
        try:
            if path and isinstance(db, rehearsal.NotingConnection) and (run := rehearsal.current.get()):
                with run.continued(path, schema, db):
                    yield opened
            else:
                yield opened
                opened.execute("COMMIT")
        except (sqlite3.DatabaseError, json.JSONDecodeError, UnicodeDecodeError) as error:
            if path is None or db is None:
                raise
            if isinstance(error, sqlite3.DatabaseError) and not is_damage(error):
                raise ProjmemError(
                    f"{path} cannot be written: {error}.", "Check the free disk space.", code="IO_ERROR"
                ) from None
            opened.close()
            delete_database(path)
            raise ProjmemError(
                f"{path} was damaged, and has been emptied.", "Run this again.", code="CACHE_DAMAGED"
            ) from None


def is_on_disk(db: sqlite3.Connection) -> bool:
    return bool(db.execute("PRAGMA database_list").fetchone()[2])

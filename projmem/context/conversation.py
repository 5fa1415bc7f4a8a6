"""What each conversation has been told and has touched. It is disposable, and outside the work tree."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

from projmem.model.dates import DAY_SECONDS
from projmem.store.locations import short_hash
from projmem.workspace.workspace import Workspace

Kind = Literal["told", "held", "read", "edited", "asleep"]
_KEPT_SECONDS = 30 * DAY_SECONDS
_ONGOING_SECONDS = 3600
_MOST_OFFERED = 8
_TABLE = """CREATE TABLE IF NOT EXISTS notes(
    conversation TEXT, agent TEXT, kind TEXT, value TEXT, at REAL,
    UNIQUE (conversation, agent, kind, value))"""


class Conversation:
    """A subagent has a context of its own, so what it has been told is kept apart."""

    def __init__(self, db: sqlite3.Connection, session: str, agent: str) -> None:
        self._db = db
        self._key = short_hash(session), short_hash(agent)

    def values(self, kind: Kind) -> list[str]:
        query = "SELECT value FROM notes WHERE conversation = ? AND agent = ? AND kind = ? ORDER BY rowid"
        return [value for (value,) in self._db.execute(query, (*self._key, kind))]

    def note(self, kind: Kind, values: Iterable[str]) -> None:
        rows = [(*self._key, kind, value, time.time()) for value in values]
        self._db.executemany("REPLACE INTO notes VALUES (?,?,?,?,?)", rows)

    def take(self, kind: Kind) -> list[str]:
        """The values, which are then forgotten."""
        if values := self.values(kind):
            query = "DELETE FROM notes WHERE conversation = ? AND agent = ? AND kind = ?"
            self._db.execute(query, (*self._key, kind))
        return values

    def forget_old_ones(self) -> None:
        query = "SELECT conversation FROM notes GROUP BY 1 HAVING max(at) < ?"
        self._db.execute(f"DELETE FROM notes WHERE conversation IN ({query})", (time.time() - _KEPT_SECONDS,))


def _path(workspace: Workspace) -> Path:
    folder = workspace.repo.git_dir / "projmem" if workspace.repo else workspace.locations.private
    return folder / "conversations.sqlite"


def _begin(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=3, isolation_level=None)
    try:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("BEGIN IMMEDIATE")
        db.execute(_TABLE)
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


def _begin_anyhow(path: Path) -> sqlite3.Connection:
    """A damaged file is replaced. With one that is busy or read-only, repeating beats staying silent."""
    with suppress(OSError, sqlite3.OperationalError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            return _begin(path)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            path.unlink()
            return _begin(path)
    return _begin(":memory:")


@contextmanager
def conversation(workspace: Workspace, agent: str) -> Iterator[Conversation]:
    """Held exclusively, because clients run hooks in parallel and two must not give the same memory."""
    session = workspace.session
    with closing(_begin_anyhow(_path(workspace)) if session else _begin(":memory:")) as db:
        yield Conversation(db, session or "", agent)
        db.execute("COMMIT")


def touched_files(workspace: Workspace) -> list[str]:
    """Edited files before read ones, latest first. With no session, the conversation now going on."""
    path = _path(workspace)
    if not path.exists():
        return []
    query = """SELECT value FROM notes WHERE kind IN ('edited', 'read') AND conversation = coalesce(
        ?, (SELECT conversation FROM notes WHERE at > ? ORDER BY at DESC LIMIT 1)) ORDER BY kind, at DESC"""
    session = workspace.session and short_hash(workspace.session)
    with closing(_begin_anyhow(path)) as db:
        files = dict.fromkeys(
            file for (file,) in db.execute(query, (session, time.time() - _ONGOING_SECONDS))
        )
    return [file for file in files if (workspace.root / file).is_file()][:_MOST_OFFERED]

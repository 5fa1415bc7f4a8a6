"""The disposable index of a repository's commits, which is filled a few commits at a time."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from projmem.index.sealed import SealedDatabase, is_damage
from projmem.index.where import IN_LIST

_BUSY_SECONDS = 0.1
# A commit that HEAD no longer reaches keeps its row, so switching back to a branch reads nothing again.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS state(head TEXT);
CREATE TABLE IF NOT EXISTS commits(
    n INTEGER PRIMARY KEY, id TEXT UNIQUE, seconds INTEGER, reached INTEGER, kind TEXT,
    subject TEXT, reason TEXT, files TEXT, undoes TEXT);
CREATE INDEX IF NOT EXISTS by_kind ON commits(kind, reached, seconds);
CREATE INDEX IF NOT EXISTS by_subject ON commits(subject);
CREATE TABLE IF NOT EXISTS changes(file TEXT, n INTEGER, PRIMARY KEY(file, n)) WITHOUT ROWID;
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(subject, content='', tokenize="ascii tokenchars '_'");
CREATE VIRTUAL TABLE IF NOT EXISTS counts USING fts5vocab(words, row)
"""
_READ = "SELECT id, kind, subject, reason, files, undoes, seconds, n FROM commits"
# Commits are numbered oldest first, which orders those made within one second.
_NEWEST_FIRST = "ORDER BY seconds DESC, n DESC"


class IndexedCommit(NamedTuple):
    """A revert's `subject` is that of the change it took back, and `undoes` has that change's commits."""

    id: str
    kind: str
    subject: str
    reason: str
    files: list[str]
    undoes: list[str]
    seconds: int = 0
    number: int = 0

    @property
    def order(self) -> tuple[int, int]:
        return self.seconds, self.number


class CommitIndex:
    """A commit is first listed, and later read. Queries see only the commits that HEAD reaches."""

    def __init__(self, database: SealedDatabase) -> None:
        self._database = database
        self._db = database.db

    @property
    def head(self) -> str:
        """The state of the history when commits were last listed."""
        row = self._db.execute("SELECT head FROM state").fetchone()
        return str(row[0]) if row else ""

    def move(self, old: str, new: str, gained: Mapping[str, int], lost: Sequence[str] | None) -> None:
        """`gained` has commit times, newest first. With `lost` None, it is the whole history."""
        with self._database.transaction() as db:
            if self.head != old:  # another process has listed them meanwhile
                return
            if lost is None:
                db.execute("UPDATE commits SET reached = 0")
            else:
                db.execute(f"UPDATE commits SET reached = 0 WHERE id {IN_LIST}", [json.dumps(lost)])
            db.executemany(
                "INSERT INTO commits(id, seconds, reached) VALUES (?, ?, 1) "
                "ON CONFLICT(id) DO UPDATE SET reached = 1",
                reversed(list(gained.items())),
            )
            db.execute("DELETE FROM state")
            db.execute("INSERT INTO state VALUES (?)", [new])

    def unread(self, most: int) -> dict[str, tuple[int, int]]:
        """The newest commits that are listed but not read, each with its order."""
        query = (
            f"SELECT id, seconds, n FROM commits WHERE kind IS NULL AND reached = 1 {_NEWEST_FIRST} LIMIT ?"
        )
        return {commit: (seconds, number) for commit, seconds, number in self._db.execute(query, [most])}

    def save(self, commits: Iterable[tuple[IndexedCommit, Iterable[str]]]) -> None:
        """Each commit comes with the search terms of its subject."""
        with self._database.transaction() as db:
            for commit, terms in commits:
                row = db.execute(
                    "SELECT n FROM commits WHERE id = ? AND kind IS NULL", [commit.id]
                ).fetchone()
                if row is None:
                    continue
                db.execute(
                    "UPDATE commits SET kind = ?, subject = ?, reason = ?, files = ?, undoes = ? WHERE n = ?",
                    [*commit[1:4], json.dumps(commit.files), json.dumps(commit.undoes), row[0]],
                )
                db.execute("INSERT INTO words(rowid, subject) VALUES (?, ?)", [row[0], " ".join(terms)])
                db.executemany(
                    "REPLACE INTO changes VALUES (?, ?)", [(file, row[0]) for file in commit.files]
                )

    def _commits(self, condition: str, values: Sequence[object], most: int = -1) -> list[IndexedCommit]:
        query = f"{_READ} WHERE +reached AND {condition} {_NEWEST_FIRST} LIMIT {most}"
        return [
            IndexedCommit(commit, kind, subject, reason, json.loads(files), json.loads(undoes), *order)
            for commit, kind, subject, reason, files, undoes, *order in self._db.execute(query, values)
        ]

    def undoing(self) -> list[IndexedCommit]:
        """The commits that take back others, by hash or by subject."""
        return self._commits("(undoes != '[]' OR kind IN ('revert', 'undoing'))", [])

    def with_subject(self, subject: str) -> list[IndexedCommit]:
        return self._commits("subject = ?", [subject])

    def changing(self, file: str, most: int) -> list[IndexedCommit]:
        return self._commits("n IN (SELECT n FROM changes WHERE file = ?)", [file], most)

    def matching(self, terms: Iterable[str], kinds: Sequence[str], most: int) -> list[IndexedCommit]:
        """The commits of these kinds whose subjects match the terms best."""
        best = (
            "SELECT n FROM words CROSS JOIN commits ON n = words.rowid "
            f"WHERE words MATCH ? AND reached AND kind {IN_LIST} ORDER BY rank LIMIT {most}"
        )
        query = " OR ".join(f'"{term}"' for term in sorted(terms))
        return self._commits(f"n IN ({best})", [query, json.dumps(kinds)]) if query else []

    def frequencies(self, terms: Iterable[str]) -> dict[str, int]:
        """How many subjects have each term. A term that none has is left out."""
        query = f"SELECT term, doc FROM counts WHERE term {IN_LIST}"
        return dict(self._db.execute(query, [json.dumps(sorted(terms))]))

    @property
    def size(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM commits WHERE kind IS NOT NULL").fetchone()[0])


class UnavailableError(Exception):
    """The index is busy, read-only or was damaged. A damaged one is gone, and is rebuilt on the next use."""


@contextmanager
def open_index(path: Path | None) -> Iterator[CommitIndex]:
    database = None
    try:
        database = SealedDatabase(path, _BUSY_SECONDS)
        database.verify()
        database.db.execute("PRAGMA synchronous = OFF")
        if database.is_empty:
            with database.transaction() as db:
                for statement in _SCHEMA.split(";"):
                    db.execute(statement)
        yield CommitIndex(database)
    except sqlite3.DatabaseError as error:
        if database and is_damage(error):
            database.discard()
        raise UnavailableError(str(error)) from error
    finally:
        if database:
            database.close()

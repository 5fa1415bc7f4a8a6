"""The private tables of learning: drafts, progress through conversations, and the use of memories."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

from projmem.index.state_file import transaction

# A closed draft was accepted or rejected. Only its key stays, so that it is never offered again.
DraftState = Literal["new", "asked", "closed"]
Use = Literal["shown", "matched", "opened", "cited", "came_back"]
_SCHEMA = """
CREATE TABLE IF NOT EXISTS drafts(
    id TEXT PRIMARY KEY, kind TEXT, key TEXT, state TEXT, evidence TEXT, noticed REAL);
CREATE TABLE IF NOT EXISTS sightings(
    draft TEXT, conversation TEXT, seen REAL, worked REAL,
    PRIMARY KEY (draft, conversation)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS progress(name TEXT PRIMARY KEY, state TEXT, at REAL);
CREATE TABLE IF NOT EXISTS uses(
    memory TEXT, use TEXT, conversation TEXT, at REAL, PRIMARY KEY (memory, use, conversation)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS working_commands(hash TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS own_guards(content_key TEXT PRIMARY KEY)"""
_DRAFTS = """SELECT id, kind, key, state, evidence, noticed,
    (SELECT json_group_array(json_array(seen, worked)) FROM sightings WHERE draft = id) FROM drafts"""


class DraftRow(NamedTuple):
    """`noticed` is when projmem last added to it, which for a transcript is when that was read.

    `history` has a pair for each conversation: when the draft was last seen in it, and when its command last
    worked in it. Either may be 0.
    """

    id: str
    kind: str
    key: str
    state: DraftState
    evidence: dict[str, Any]
    noticed: float
    history: list[list[float]]


class LearningTables:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def _drafts(self, condition: str, *parameters: Any) -> list[DraftRow]:
        rows = self._db.execute(f"{_DRAFTS} WHERE {condition}", parameters)
        return [DraftRow._make([*row[:4], json.loads(row[4]), row[5], json.loads(row[6])]) for row in rows]

    def drafts(self, kind: str | None = None) -> list[DraftRow]:
        return self._drafts("kind = coalesce(?, kind)", kind)

    def draft(self, draft_id: str) -> DraftRow | None:
        return next(iter(self._drafts("id = ?", draft_id)), None)

    def drafts_seen_in(self, conversation: str) -> list[DraftRow]:
        return self._drafts(
            "id IN (SELECT draft FROM sightings WHERE conversation = ? AND seen)", conversation
        )

    def save_draft(self, draft_id: str, kind: str, key: str, evidence: dict[str, Any]) -> None:
        self._db.execute(
            "INSERT INTO drafts VALUES (?, ?, ?, 'new', ?, ?) "
            "ON CONFLICT(id) DO UPDATE SET evidence = excluded.evidence, noticed = excluded.noticed",
            (draft_id, kind, key, json.dumps(evidence), time.time()),
        )

    def add_sighting(self, draft_id: str, conversation: str, *, seen: float = 0, worked: float = 0) -> None:
        self._db.execute(
            "INSERT INTO sightings VALUES (?,?,?,?) ON CONFLICT(draft, conversation) "
            "DO UPDATE SET seen = max(seen, excluded.seen), worked = max(worked, excluded.worked)",
            (draft_id, conversation, seen, worked),
        )

    def add_working_commands(self, hashes: Iterable[str]) -> None:
        self._db.executemany(
            "INSERT OR IGNORE INTO working_commands VALUES (?)", [(each,) for each in hashes]
        )

    def has_worked(self, command_hash: str) -> bool:
        return bool(
            self._db.execute("SELECT 1 FROM working_commands WHERE hash = ?", (command_hash,)).fetchone()
        )

    def mark_asked(self, draft_id: str) -> None:
        self._db.execute("UPDATE drafts SET state = 'asked' WHERE id = ?", (draft_id,))

    def close_draft(self, draft_id: str) -> None:
        self._db.execute("UPDATE drafts SET state = 'closed', evidence = '{}' WHERE id = ?", (draft_id,))
        self._db.execute("DELETE FROM sightings WHERE draft = ?", (draft_id,))

    def delete_drafts(self, *, quiet_since: float) -> None:
        self._db.execute("DELETE FROM drafts WHERE state != 'closed' AND noticed < ?", (quiet_since,))
        self._db.execute("DELETE FROM sightings WHERE draft NOT IN (SELECT id FROM drafts)")

    def progress(self, name: str) -> dict[str, Any]:
        rows = self._db.execute("SELECT state FROM progress WHERE name = ?", (name,))
        return next((json.loads(state) for (state,) in rows), {})

    def latest_progress(self, prefix: str, *, since: float) -> dict[str, Any]:
        query = "SELECT state FROM progress WHERE name GLOB ? AND at > ? ORDER BY at DESC LIMIT 1"
        return next((json.loads(state) for (state,) in self._db.execute(query, (f"{prefix}*", since))), {})

    def save_progress(self, name: str, state: dict[str, Any]) -> None:
        self._db.execute("REPLACE INTO progress VALUES (?,?,?)", (name, json.dumps(state), time.time()))

    def delete_progress(self, prefix: str, *, quiet_since: float) -> None:
        self._db.execute("DELETE FROM progress WHERE name GLOB ? AND at < ?", (f"{prefix}*", quiet_since))

    def add_uses(self, use: Use, memories: Iterable[str], conversation: str) -> None:
        rows = [(memory, use, conversation, time.time()) for memory in memories]
        self._db.executemany("REPLACE INTO uses VALUES (?,?,?,?)", rows)

    def use_counts(self) -> list[tuple[str, Use, int]]:
        """In how many conversations each memory had each use."""
        return self._db.execute("SELECT memory, use, count(*) FROM uses GROUP BY 1, 2").fetchall()

    def delete_uses(self, *, before: float) -> None:
        self._db.execute("DELETE FROM uses WHERE at < ?", (before,))

    def add_own_guard(self, content_key: str) -> None:
        self._db.execute("REPLACE INTO own_guards VALUES (?)", (content_key,))

    def is_own_guard(self, content_key: str) -> bool:
        return bool(
            self._db.execute("SELECT 1 FROM own_guards WHERE content_key = ?", (content_key,)).fetchone()
        )


@contextmanager
def open_learning(path: Path | None) -> Iterator[LearningTables]:
    with transaction(path, _SCHEMA) as db:
        yield LearningTables(db)

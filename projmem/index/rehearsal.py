"""Working on state files without changing them, and listing the steps for another process to replay."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from projmem.index.replay import Changes, Step


class _Rows(sqlite3.Cursor):
    """A query's rows, which have all been fetched already."""

    rows: Iterator[Any]

    def __next__(self) -> Any:
        return next(self.rows)

    def fetchone(self) -> Any:
        return next(self.rows, None)

    def fetchall(self) -> list[Any]:
        return list(self.rows)


class NotingConnection(sqlite3.Connection):
    """Adds each statement to `steps`, once that is set, with the rows that it returned."""

    steps: list[Step] | None = None

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        rows = super().execute(sql, parameters).fetchall()
        if self.steps is not None:
            self.steps.append((sql, parameters, rows))
        cursor = _Rows(self)
        cursor.rows = iter(rows)
        return cursor

    def executemany(self, sql: str, parameters: Iterable[Any], /) -> sqlite3.Cursor:
        for each in parameters:
            self.execute(sql, each)
        return self.cursor()


class Rehearsal:
    def __init__(self) -> None:
        self._steps: dict[Path, list[Step]] = {}
        self._changed: set[Path] = set()

    @contextmanager
    def continued(self, path: Path, schema: str, db: NotingConnection) -> Iterator[None]:
        """Within a transaction that the caller will roll back, go on from where the last one ended."""
        earlier = self._steps.setdefault(path, [(statement, (), []) for statement in schema.split(";")])
        for sql, parameters, _ in earlier if path in self._changed else ():
            db.execute(sql, parameters)
        db.steps = []
        yield
        earlier += db.steps
        if db.total_changes:
            self._changed.add(path)

    def changes(self) -> Changes:
        """In the order in which hooks lock the files: a conversation's notes before the learning tables."""
        return [(str(path), self._steps[path]) for path in sorted(self._changed, key=lambda path: path.name)]


current: ContextVar[Rehearsal | None] = ContextVar("rehearsal", default=None)


@contextmanager
def rehearsing() -> Iterator[Rehearsal]:
    token = current.set(rehearsal := Rehearsal())
    try:
        yield rehearsal
    finally:
        current.reset(token)

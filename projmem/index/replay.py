"""Making the changes that a server rehearsed. A hook imports this, so it imports only SQLite's core."""

import _sqlite3

# A statement, its parameters, and the rows that it returned.
Step = tuple[str, tuple[object, ...], list[object]]
Changes = list[tuple[str, list[Step]]]
BUSY_SECONDS = 3
OPENING = ("PRAGMA synchronous = OFF", "PRAGMA secure_delete = ON", "BEGIN IMMEDIATE")


def replay(changes: Changes) -> bool:
    """False, with nothing changed, if a file cannot be written or a query now gives other rows."""
    opened = []
    try:
        for path, steps in changes:
            opened.append(db := _sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None))
            for statement in OPENING:
                db.execute(statement)
            if any(db.execute(sql, parameters).fetchall() != rows for sql, parameters, rows in steps):
                return False
        # The conversation's notes go last, so that a failure leaves nothing marked as shown.
        for db in reversed(opened):
            db.execute("COMMIT")
    except (_sqlite3.Error, UnicodeDecodeError):
        return False
    finally:
        for db in opened:
            db.close()
    return True

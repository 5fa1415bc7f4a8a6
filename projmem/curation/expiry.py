"""Memories and session notes whose time is up."""

import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from projmem.model import dates
from projmem.model.record import Record
from projmem.store.store import FOLDERS, Store, is_archived
from projmem.workspace.collection import Shelf
from projmem.workspace.entry import Entry
from projmem.workspace.workspace import Workspace


def expired_entries(shelf: Shelf) -> list[Entry]:
    return shelf.entries("NOT e.archived AND e.expires <= ?", [time.time()])


def _old_notes(store: Store) -> Iterator[tuple[str, Record]]:
    """A file that cannot be read is left for a person."""
    for name in sorted(store.scan()):
        if (loaded := store.load(name)) and (record := loaded[1].record):
            expiry = record.get("expires_at")
            if (dates.epoch(expiry) if expiry else loaded[0].st_mtime + dates.DAY_SECONDS) <= time.time():
                yield name, record


def _remove_if_empty(folder: Path) -> None:
    """The cache goes too, since it holds the notes' text. A note that arrives meanwhile stays."""
    shutil.rmtree(folder / ".cache", ignore_errors=True)
    for path in (*(folder / name for name in FOLDERS), folder):
        with suppress(OSError):
            path.rmdir()


def old_session_notes(workspace: Workspace, *, clear: bool) -> list[Record]:
    """Those of every conversation, not only the present one."""
    found = []
    for folder in sorted((workspace.locations.private / "sessions").glob("*")):
        if folder.is_symlink() or not folder.is_dir():
            continue
        store = Store(folder)
        notes = list(_old_notes(store))
        if clear and notes:
            with store.lock():
                for name, record in (notes := list(_old_notes(store))):
                    store.remove(record["id"], archived=is_archived(name))
            if not store.scan():
                _remove_if_empty(folder)
        found += [record for _, record in notes]
    return found

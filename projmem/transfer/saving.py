"""Writing an import: the journal that lets a rerun finish it, the files, and one flush."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from projmem.model.inferred import authored
from projmem.model.jsontext import to_bytes
from projmem.model.limits import MEMORY_BYTES, require_size
from projmem.model.record import Record, canonical, serialize
from projmem.store.files import write_atomically
from projmem.store.locations import short_hash
from projmem.transfer.incoming import Incoming
from projmem.transfer.replacing import dropped_texts, updated
from projmem.workspace.collection import IndexedStore
from projmem.writing.supersede import touched

# Up to here, flushing each file costs less than flushing the whole disk.
_FLUSHED_ONE_BY_ONE = 40


class Journal:
    """The ids that an import is adding. A rerun after a crash does not count them as duplicates."""

    def __init__(self, store: IndexedStore, source: Path, clone_key: str) -> None:
        self._path = store.cache and store.cache / f"import-{short_hash(f'{clone_key} {source}')}.txt"
        self.unfinished: set[str] = set()
        with suppress(OSError, ValueError):
            self.unfinished = set(self._path.read_text("ascii").split()) if self._path else set()

    def open(self, ids: list[str]) -> None:
        if self._path and ids:
            write_atomically(self._path, "\n".join(sorted({*ids, *self.unfinished})).encode())

    def close(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)


class Write(NamedTuple):
    entry: Incoming
    record: Record
    archived: bool
    dropped: tuple[str, ...] = ()


def planned(store: IndexedStore, entry: Incoming) -> Write | None:
    """What to write for a new entry, or for one that replaces a memory. None if that would change nothing."""
    record, archived, stored = entry.record, entry.parsed.archived, entry.stored
    dropped: tuple[str, ...] = ()
    if stored:
        before = store.files.read(stored.id, archived=stored.archived)
        # What was inferred from the old text is inferred again from the new one.
        before = before if entry.parsed.verbatim else authored(before)
        if entry.parsed.verbatim:
            record = record | {"id": stored.id}
        else:
            record, archived = updated(entry, before), archived or stored.archived
            dropped = dropped_texts(before, record, entry.parsed.unnegated.values())
        undated = {} if entry.parsed.verbatim else {"updated_at": None}
        if canonical(record | undated) == canonical(before | undated) and archived == stored.archived:
            return None
        record = record if entry.parsed.verbatim else touched(record)
    if entry.parsed.verbatim:
        require_size("The memory", len(to_bytes(record)), MEMORY_BYTES)
    elif stored or "relationships" in record:
        serialize(record)  # links and merging can take it over the limit
    return Write(entry, record, archived, dropped)


def save(store: IndexedStore, write: Write, *, among: int) -> None:
    sync = among <= _FLUSHED_ONE_BY_ONE or not hasattr(os, "sync")
    stored, memory_id = write.entry.stored, write.record["id"]
    if stored and stored.archived != write.archived:
        store.move(memory_id, to_archive=write.archived)
    if write.entry.parsed.verbatim:
        # IndexedStore.save would drop the empty lists that a version 1 reader requires.
        store.save_verbatim(memory_id, to_bytes(write.record), archived=write.archived, sync=sync)
    else:
        store.save(write.record, archived=write.archived, sync=sync)


def flush(written: int) -> None:
    if written > _FLUSHED_ONE_BY_ONE and hasattr(os, "sync"):
        os.sync()

"""Something searchable: a feed with its catalog and vectors. A shelf is one that can be written to."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from projmem.index import index_file, tables
from projmem.index.catalog import IN_LIST, Catalog
from projmem.index.feed import Feed, StoreFeed
from projmem.index.passages import passage_key, passages
from projmem.model.errors import Warn
from projmem.model.memory import Memory
from projmem.model.record import Record
from projmem.model.results import Progress, no_progress
from projmem.store.locations import cache_folder
from projmem.store.store import Store, file_name
from projmem.workspace.entry import Entry

if TYPE_CHECKING:
    from projmem.index.vectors import VectorIndex
    from projmem.index.watcher import FolderWatcher

_MOST_NOTICES = 20
ENTRY_COLUMNS = "e.file, e.state, e.archived, (SELECT record FROM bodies b WHERE b.n = e.n)"


class Collection:
    # Relevance is multiplied by this, so that a curated memory beats a chunk that is as relevant.
    weight = 1.0

    def __init__(self, name: str, base: Path, feed: Feed, cache: Path | None, key: str, warn: Warn) -> None:
        self.name = name
        self.base = base
        self.cache = cache
        self.warn = warn
        self.watcher: FolderWatcher | None = None
        self._key = key
        self._catalog = Catalog(cache and cache / f"catalog-{key}-v{tables.VERSION}.sqlite", feed, warn)
        self._vectors: VectorIndex | None = None
        self._current = False
        self._written: set[str] = set()

    def expire(self) -> None:
        """The next read compares the catalog with the files again."""
        self._current = False

    def close(self) -> None:
        self._catalog.close()
        if self.watcher:
            self.watcher.close()
        self.expire()

    @property
    def catalog(self) -> Catalog:
        if not self._current:
            self.refresh()
        elif self._written:
            self._catalog.refresh(self._written)
        self._written = set()
        return self._catalog

    def refresh(self, progress: Progress = no_progress, *, rebuild: bool = False) -> None:
        changed = self.watcher.changes() if self.watcher else None
        try:
            if rebuild:
                self._catalog.rebuild(progress)
            else:
                self._catalog.refresh(None if changed is None else changed | self._written, progress)
        except BaseException:
            self.close()  # the watcher has handed its changes over, so only a scan can find them again
            raise
        self._current = True
        self._report_bad_files()

    def _report_bad_files(self) -> None:
        rows = self._catalog.rows(
            "SELECT name, notice, EXISTS (SELECT 1 FROM entries WHERE file = name) "
            "FROM files INDEXED BY files_noticed WHERE notice != ''"
        )
        for name, notice, usable in rows[:_MOST_NOTICES]:
            self.warn(f"{'' if usable else 'Skipped '}{self.base / name}: {notice}")
        if len(rows) > _MOST_NOTICES:
            self.warn(f"{len(rows) - _MOST_NOTICES} more files have problems; `projmem check` lists them.")

    def vectors(self, model: str) -> "VectorIndex":
        from projmem.index.sidecar import Sidecar
        from projmem.index.vectors import VectorIndex

        catalog = self.catalog
        if self._vectors is None or self._vectors.sidecar.model != model:
            self._vectors = VectorIndex(catalog, Sidecar(self.cache, self._key, model), self.warn)
        return self._vectors

    def entry(self, file: str, state: str, archived: int, record: str) -> Entry:
        """An entry from a row of ENTRY_COLUMNS."""
        memory = Memory(json.loads(record))
        return Entry(
            memory=memory, store=self.name, path=self.base / file, status=state, archived=bool(archived)
        )

    def entries(self, where: str = "1", parameters: Sequence[Any] = ()) -> list[Entry]:
        rows = self.catalog.rows(
            f"SELECT {ENTRY_COLUMNS} FROM entries e WHERE {where} ORDER BY e.id", parameters
        )
        return [self.entry(*row) for row in rows]

    def numbered(self, numbers: Sequence[int]) -> dict[int, Entry]:
        query = f"SELECT e.n, {ENTRY_COLUMNS} FROM entries e WHERE e.n {IN_LIST}"
        return {n: self.entry(*row) for n, *row in self.catalog.rows(query, [json.dumps(numbers)])}


class Shelf(Collection):
    def __init__(
        self, scope: str, folder: Path, key: str, warn: Warn, on_removal: Callable[[], None]
    ) -> None:
        """`on_removal` empties the caches that are not the shelf's own and may hold a removed text."""
        self.store = Store(folder)
        self._on_removal = on_removal
        self._removed_passages: set[int] | None = None
        super().__init__(scope, folder, StoreFeed(self.store), cache_folder(folder), key, warn)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Take the store's lock, and distrust whatever was read before it."""
        is_outermost = not self.store.is_locked
        if is_outermost:
            self.expire()
        with self.store.lock():
            yield
        if is_outermost and self._removed_passages is not None:
            self._erase_removed()

    def _erase_removed(self) -> None:
        """People delete a memory to be rid of its text, so no cache may keep that or its vectors."""
        from projmem.index.erasing import erase_removed

        keys, self._removed_passages = self._removed_passages or set(), None
        self._on_removal()
        erase_removed(self.catalog, self.cache, keys)

    def index_content(self) -> bytes:
        """What INDEX.json should hold for the files as they are now."""
        rows = self.catalog.rows("SELECT id, record FROM entries JOIN bodies USING (n) WHERE NOT archived")
        return index_file.render({key: index_file.entry_line(json.loads(record)) for key, record in rows})

    def _touch(self, memory_id: str) -> None:
        self._written |= {file_name(memory_id), file_name(memory_id, archived=True)}

    def save(self, record: Record, *, archived: bool = False, sync: bool = True) -> Path:
        self._touch(record["id"])
        return self.store.write(record, archived=archived, sync=sync)

    def save_verbatim(
        self, memory_id: str, data: bytes, *, archived: bool = False, sync: bool = True
    ) -> Path:
        self._touch(memory_id)
        return self.store.write_verbatim(memory_id, data, archived=archived, sync=sync)

    def move(self, memory_id: str, *, to_archive: bool) -> Path:
        self._touch(memory_id)
        return self.store.move(memory_id, to_archive=to_archive)

    def remove(self, memory_id: str, *, archived: bool = False) -> None:
        self._touch(memory_id)
        self._removed_passages = self._removed_passages or set()
        loaded = self.store.load(file_name(memory_id, archived=archived))
        if loaded and (record := loaded[1].record):
            self._removed_passages.update(map(passage_key, passages(record)))
        self.store.remove(memory_id, archived=archived)

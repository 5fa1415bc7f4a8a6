"""One project's scopes, settings and embedder."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from projmem.embedding.base import Embedder, create_embedder
from projmem.embedding.deadline import DeadlineEmbedder
from projmem.index.memo import Memo
from projmem.model import ids
from projmem.model.errors import NotFoundError, ProjmemError, Warn, from_os_error, require_choice
from projmem.model.record import Record
from projmem.store.locations import SCOPES, Locations, cache_folder, no_store
from projmem.store.registry import read_labels
from projmem.store.settings import Settings
from projmem.store.store import id_of, is_archived
from projmem.workspace.collection import Collection, Shelf


class Place(NamedTuple):
    shelf: Shelf
    id: str
    archived: bool

    def read(self) -> Record:
        return self.shelf.store.read(self.id, archived=self.archived)

    @property
    def path(self) -> Path:
        return self.shelf.store.path(self.id, archived=self.archived)


class EmbeddingPolicy(NamedTuple):
    """How long one call may take, whether the model may be fetched, and a search's share of the backlog."""

    seconds: float | None = 60.0
    download: bool = True
    backlog: int = 256


class Workspace:
    def __init__(
        self, root: Path, session: str | None, warn: Warn, embedder: Embedder | None, policy: EmbeddingPolicy
    ) -> None:
        self.root = root
        self.locations = Locations(root)
        self.repo = self.locations.repo
        self.session = session
        self.policy = policy
        self.watch = False
        self._warn = warn
        self._running = threading.RLock()
        self._depth = 0
        self._warned: set[str] = set()
        self._given_embedder = embedder
        self._settings: Settings | None = None
        self._settings_state: object = None
        self._embedder: tuple[object, DeadlineEmbedder | None] | None = None
        self.opened: dict[object, Collection] = {}

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._warn(message)

    @contextmanager
    def operation(self) -> Iterator[None]:
        """Nothing read before an operation is trusted in it. One inside another is part of that one."""
        with self._running:
            if not self._depth:
                self._warned.clear()
                for collection in self.opened.values():
                    collection.expire()
                if self._settings and self._settings.state() != self._settings_state:
                    self._settings = None
            self._depth += 1
            try:
                yield
            except OSError as error:
                raise from_os_error(error) from error
            finally:
                self._depth -= 1

    def close(self) -> None:
        for collection in self.opened.values():
            collection.close()
        if "memo" in self.__dict__:
            self.memo.close()

    @property
    def settings(self) -> Settings:
        if self._settings is None:
            self._settings = Settings(self.locations.project, self.warn)
            self._settings_state = self._settings.state()
        return self._settings

    @cached_property
    def memo(self) -> Memo:
        folder = cache_folder(self.locations.project) if self.locations.project.is_dir() else None
        return Memo(folder and folder / f"memo-{self.locations.cache_key}.sqlite")

    @property
    def embedder(self) -> DeadlineEmbedder | None:
        """None when embeddings are turned off."""
        options = None if self._given_embedder else self.settings.embedding()
        if self._embedder is None or self._embedder[0] != options:
            inner = self._given_embedder
            if options:
                inner = create_embedder(options, self.root, download=self.policy.download)
            self._embedder = options, DeadlineEmbedder(inner, self.policy.seconds) if inner else None
        return self._embedder[1]

    def shelf(self, scope: str) -> Shelf:
        """The scope's shelf. A private one is created on first use; the project's never is."""
        folder = self.locations.folder(require_choice("scope", scope, SCOPES), self.session)
        if scope == "project" and not folder.is_dir():
            raise no_store(self.root)
        shelf = self.opened.get(folder)
        if not isinstance(shelf, Shelf):
            folder.mkdir(parents=True, exist_ok=True)
            key = "user" if scope == "global" else self.locations.cache_key if scope == "project" else "own"
            shelf = self.opened[folder] = Shelf(scope, folder, key, self.warn, self._drop_derived_text)
            if self.watch and shelf.cache == folder / ".cache":
                from projmem.index.watcher import FolderWatcher

                shelf.watcher = FolderWatcher(folder)
        return shelf

    def _drop_derived_text(self) -> None:
        """The memo holds lines of INDEX.json, and the last browse page holds whole memories."""
        self.memo.clear()
        for page in (self.locations.private / ".cache").glob("browse-*.html"):
            page.unlink(missing_ok=True)

    def shelves(self, scopes: Iterable[str] = ()) -> list[Shelf]:
        """The shelves that exist, of the named scopes or of all."""
        wanted = [require_choice("scope", scope, SCOPES) for scope in dict.fromkeys(scopes)]
        wanted = wanted or [scope for scope in SCOPES if scope != "session" or self.session]
        return [self.shelf(scope) for scope in wanted if self.locations.folder(scope, self.session).is_dir()]

    def labels(self, scope: str = "project") -> dict[str, str]:
        """The labels that a memory in this scope may carry: the project's, and a private scope's own."""
        known: dict[str, str] = {}
        for shelf in self.shelves(dict.fromkeys((scope, "project"))):
            known |= read_labels(shelf.store)
        return dict(sorted(known.items()))

    def locate(self, reference: str, scope: str | None = None) -> Place:
        """Find a memory by its id, its hex part, or a unique prefix."""
        wanted = ids.reference(reference)
        shelves = self.shelves([scope] if scope else ())
        for shelf in shelves if ids.is_id(wanted) else ():
            for archived in (False, True):
                if os.path.lexists(shelf.store.path(wanted, archived=archived)):
                    return Place(shelf, wanted, archived)
        if len(wanted) < ids.MIN_PREFIX:
            raise NotFoundError(
                f"No memory has the id '{wanted}'.", f"A prefix needs {ids.MIN_PREFIX} or more characters."
            )
        query = "SELECT name FROM files WHERE name GLOB ? OR name GLOB ? ORDER BY name DESC"
        hex_part = (
            f"*-{wanted}{'?' * (8 - len(wanted))}.json" if len(wanted) <= 8 and wanted.isalnum() else ""
        )
        found = {
            id_of(name): Place(shelf, id_of(name), is_archived(name))
            for shelf in reversed(shelves)
            for name in shelf.catalog.column(query, [f"*/{wanted}*", hex_part])
        }
        if not found:
            raise NotFoundError(
                f"No memory has the id '{wanted}'.",
                "Find it with `projmem search`. Hits from sources are read-only.",
            )
        if len(found) > 1:
            raise ProjmemError(
                f"'{wanted}' matches {len(found)} memories: {', '.join(sorted(found)[:10])}.",
                "Give more of the id.",
                code="AMBIGUOUS_ID",
            )
        return found.popitem()[1]

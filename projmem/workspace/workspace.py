"""A project as one request sees it. Every feature is given one of these."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Self

from projmem.embedding.base import Embedder
from projmem.embedding.deadline import DeadlineEmbedder
from projmem.index.memo import Memo
from projmem.index.queries import file_names
from projmem.model import ids
from projmem.model.errors import NotFoundError, require_choice
from projmem.model.record import Record
from projmem.store.locations import SCOPES, no_store
from projmem.store.registry import read_labels
from projmem.store.settings import Settings
from projmem.store.store import id_of, is_archived
from projmem.workspace.collection import IndexedStore
from projmem.workspace.project import Project
from projmem.workspace.request import Request


class MemoryFile(NamedTuple):
    """The file of one memory."""

    store: IndexedStore
    id: str
    archived: bool

    def read(self) -> Record:
        return self.store.files.read(self.id, archived=self.archived)

    @property
    def path(self) -> Path:
        return self.store.files.path(self.id, archived=self.archived)


class Workspace:
    """It is cheap to make, so a server makes one for each request and keeps the project."""

    def __init__(self, project: Project, request: Request) -> None:
        self.project = project
        self.request = request
        self.locations = project.locations
        self.root = project.locations.root
        self.repo = project.locations.repo
        self.session = request.session

    @classmethod
    def open(
        cls, root: Path, request: Request, embedder: Embedder | None = None, *, watch: bool = False
    ) -> Self:
        return cls(Project(root, request, embedder, watch=watch), request)

    def operation(self) -> AbstractContextManager[None]:
        return self.project.operation(self.request)

    def warn(self, message: str) -> None:
        """Goes through the project, because an open source keeps the workspace of an earlier request."""
        self.project.warn(message)

    def close(self) -> None:
        self.project.close()

    @property
    def settings(self) -> Settings:
        return self.project.settings

    @property
    def memo(self) -> Memo:
        return self.project.memo

    @property
    def embedder(self) -> DeadlineEmbedder | None:
        return self.project.embedder

    def store(self, scope: str) -> IndexedStore:
        """The scope's store. A private one is created on first use; the project's never is."""
        folder = self.locations.folder(require_choice("scope", scope, SCOPES), self.session)
        if scope == "project" and not folder.is_dir():
            raise no_store(self.root)
        return self.project.store_in(folder, scope)

    def stores(self, scopes: Iterable[str] = ()) -> list[IndexedStore]:
        """The stores that exist, of the named scopes or of all."""
        wanted = [require_choice("scope", scope, SCOPES) for scope in dict.fromkeys(scopes)]
        wanted = wanted or [scope for scope in SCOPES if scope != "session" or self.session]
        return [self.store(scope) for scope in wanted if self.locations.folder(scope, self.session).is_dir()]

    def labels(self, scope: str = "project") -> dict[str, str]:
        """The labels that a memory in this scope may carry: the project's, and a private scope's own."""
        known: dict[str, str] = {}
        for store in self.stores(dict.fromkeys((scope, "project"))):
            known |= read_labels(store.files)
        return dict(sorted(known.items()))

    def locate(self, reference: str, scope: str | None = None) -> MemoryFile:
        """Find a memory by its id, its hex part, or a unique prefix."""
        wanted = ids.reference(reference)
        stores = self.stores([scope] if scope else ())
        for store in stores if ids.is_id(wanted) else ():
            for archived in (False, True):
                if os.path.lexists(store.files.path(wanted, archived=archived)):
                    return MemoryFile(store, wanted, archived)
        if len(wanted) < ids.MIN_PREFIX:
            raise NotFoundError(
                f"No memory has the id '{wanted}'.", f"A prefix needs {ids.MIN_PREFIX} or more characters."
            )
        hex_part = (
            f"*-{wanted}{'?' * (8 - len(wanted))}.json" if len(wanted) <= 8 and wanted.isalnum() else ""
        )
        found = {
            id_of(name): MemoryFile(store, id_of(name), is_archived(name))
            for store in reversed(stores)
            for name in file_names(store.catalog, f"*/{wanted}*", hex_part)
        }
        if not found:
            raise NotFoundError(
                f"No memory has the id '{wanted}'.",
                "Find it with `projmem search`. Hits from sources are read-only.",
            )
        return found[ids.only_match(wanted, found)]

"""Archiving, restoring and deleting."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from projmem.git.objects import blob_ids, tree_files
from projmem.git.repo import GitError
from projmem.model import dates
from projmem.model.errors import InvalidInputError, ProjmemError
from projmem.model.ids import is_id
from projmem.model.labels import LabelQuery, parse_label_query
from projmem.model.payload import listed
from projmem.search.filters import Filters, has_facet, narrows
from projmem.search.listing import list_entries
from projmem.store.store import id_of, is_archived
from projmem.workspace.workspace import Place, Workspace
from projmem.writing import supersede
from projmem.writing.locking import locked_place, locked_places


@dataclass(frozen=True)
class Moved:
    id: str
    path: Path
    store: str
    archived: bool


@dataclass(frozen=True)
class Deletion:
    """`unrecoverable` counts the files whose present content is not in the current commit."""

    ids: list[str]
    count: int
    unrecoverable: int
    dry_run: bool


def _replaced(place: Place) -> list[Place]:
    try:
        return supersede.replaced_by(place.shelf, place.read())
    except ProjmemError:
        return []  # a broken file can be moved too


def _archive(workspace: Workspace, place: Place) -> None:
    for old in _replaced(place):
        supersede.keep_hidden(old, place.id)
        workspace.warn(
            f"{old.id} stays superseded. To bring it back: projmem update {old.id} --status active"
        )
    if not place.archived:
        place.shelf.move(place.id, to_archive=True)


def _restore(workspace: Workspace, place: Place) -> None:
    shelf = place.shelf
    if shelf.store.path(place.id, archived=True).exists():
        shelf.move(place.id, to_archive=False)
    for old in _replaced(place._replace(archived=False)):
        supersede.relink(old, place.id)
    for entry in shelf.entries("e.id = ? AND NOT e.orphan", [place.id]):
        if entry.status in ("superseded", "wrong"):
            workspace.warn(
                f"{place.id} is {entry.status}, so searches still leave it out. "
                f"To show it: projmem update {place.id} --status active"
            )
        elif (expiry := entry.memory.expires_at) and expiry <= dates.timestamp():
            workspace.warn(f"{place.id} expired on {expiry[:10]}, so searches still leave it out.")


def move(workspace: Workspace, reference: str, scope: str | None, *, to_archive: bool) -> Moved:
    with locked_place(workspace, reference, scope) as place:
        (_archive if to_archive else _restore)(workspace, place)
    return Moved(place.id, place._replace(archived=to_archive).path, place.shelf.name, to_archive)


def _unrecoverable(workspace: Workspace, places: Sequence[Place]) -> int:
    committed: set[str] = set()
    if (repo := workspace.repo) and any(place.shelf.name == "project" for place in places):
        with suppress(GitError):  # there is no commit yet
            files = tree_files(repo, "HEAD", repo.relative(workspace.locations.project))
            committed = {blob.id for blob in files.values()}
    return sum(
        not place.path.is_file() or committed.isdisjoint(blob_ids(place.path.read_bytes()))
        for place in places
    )


def _deletion(workspace: Workspace, places: Sequence[Place], *, dry_run: bool) -> Deletion:
    ids = [memory_id for _, memory_id in dict.fromkeys((place.shelf, place.id) for place in places)]
    return Deletion(ids, len(ids), _unrecoverable(workspace, list(dict.fromkeys(places))), dry_run)


def delete(workspace: Workspace, find: Callable[[], list[Place]], *, dry_run: bool) -> Deletion:
    """`find` chooses the files, and does so under the lock."""
    if dry_run:
        return _deletion(workspace, find(), dry_run=True)
    with locked_places(find) as places:
        result = _deletion(workspace, places, dry_run=False)
        # Archived files go first, so that a run that stops early leaves the file in use.
        for place in sorted(places, key=lambda each: not each.archived):
            place.shelf.remove(place.id, archived=place.archived)
        for shelf in dict.fromkeys(place.shelf for place in places):
            stranded = shelf.entries(*has_facet("superseded_by", result.ids))
            supersede.warn_of_shown(shelf, [entry.id for entry in stranded])
    return result


def _files_of(place: Place) -> list[Place]:
    """A merge can leave one id both active and archived."""
    twin = place._replace(archived=not place.archived)
    return [place, twin] if os.path.lexists(twin.path) else [place]


def _refuse_blank(filters: Filters) -> None:
    """A search ignores a blank filter. Here an unset shell variable would widen what is deleted."""
    for key, value in filters.items():
        if value is None or key.startswith("include_"):
            continue
        is_blank = not all(str(item).strip(", \t\n") for item in listed(value) or [""])
        if is_blank or (key == "labels" and not any(parse_label_query(cast(LabelQuery, value)).labels())):
            raise InvalidInputError(
                f"The filter '{key}' is empty, so nothing was deleted.", "Give it a value, or leave it out."
            )


def chosen(workspace: Workspace, ids: str | Sequence[str] | None, filters: Filters) -> list[Place]:
    """A bulk delete covers the project scope unless another is named, hidden memories included."""
    _refuse_blank(filters)
    has_filters = narrows(filters | Filters(scope=None))
    if has_filters == (ids is not None):
        raise InvalidInputError(
            "Give either ids or filters, such as a category or dates.", "`projmem reset` deletes everything."
        )
    if ids is not None:
        scope = next(iter(listed(filters.get("scope"))), None)
        return [file for each in listed(ids) for file in _files_of(workspace.locate(each, scope))]
    filters = filters | Filters(
        scope=filters.get("scope") or "project", status=filters.get("status") or "all", include_expired=True
    )
    return [Place(workspace.shelf(e.store), e.id, e.archived) for e in list_entries(workspace, filters)]


def everything(workspace: Workspace, scope: str) -> list[Place]:
    shelf = workspace.shelf(scope)
    names = sorted(name for name in shelf.store.scan() if is_id(id_of(name)))
    return [Place(shelf, id_of(name), is_archived(name)) for name in names]

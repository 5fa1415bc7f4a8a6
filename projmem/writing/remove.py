"""Archiving, restoring and deleting."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from projmem.git.objects import blob_ids, tree_files
from projmem.git.repo import GitError
from projmem.model.errors import InvalidInputError, ProjmemError
from projmem.model.ids import is_id
from projmem.model.labels import LabelQuery, parse_label_query
from projmem.model.payload import listed
from projmem.search.filters import Filters, narrows
from projmem.search.listing import list_entries
from projmem.store.store import id_of, is_archived
from projmem.workspace.workspace import Place, Workspace
from projmem.writing.supersede import superseded_ids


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


def move(workspace: Workspace, reference: str, scope: str | None, *, to_archive: bool) -> Moved:
    shelf = (place := workspace.locate(reference, scope)).shelf
    with shelf.writing():
        if shelf.store.path(place.id, archived=not to_archive).exists():
            shelf.move(place.id, to_archive=to_archive)
        place = place._replace(archived=to_archive)
    with suppress(ProjmemError):  # a broken file can be archived too
        for old in superseded_ids(place.read()) if to_archive else ():
            workspace.warn(f"{old} stays superseded. To bring it back: projmem update {old} --status active")
    return Moved(place.id, place.path, shelf.name, to_archive)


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


def delete(workspace: Workspace, places: Sequence[Place], *, dry_run: bool) -> Deletion:
    places = list(dict.fromkeys(places))
    result = Deletion([place.id for place in places], len(places), _unrecoverable(workspace, places), dry_run)
    for shelf in () if dry_run else dict.fromkeys(place.shelf for place in places):
        with shelf.writing():
            for place in places:
                if place.shelf is shelf:
                    shelf.remove(place.id, archived=place.archived)
    return result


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
        return [workspace.locate(reference, scope) for reference in listed(ids)]
    filters = filters | Filters(
        scope=filters.get("scope") or "project", status=filters.get("status") or "all", include_expired=True
    )
    return [Place(workspace.shelf(e.store), e.id, e.archived) for e in list_entries(workspace, filters)]


def everything(workspace: Workspace, scope: str) -> list[Place]:
    shelf = workspace.shelf(scope)
    names = sorted(name for name in shelf.store.scan() if is_id(id_of(name)))
    return [Place(shelf, id_of(name), is_archived(name)) for name in names]

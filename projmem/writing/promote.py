"""Moving a private memory into the project, where the team will see it."""

from projmem.model.errors import InvalidInputError, NotFoundError
from projmem.model.patch import patched
from projmem.model.payload import validated
from projmem.model.record import CAPTURED_PROMPT, Record, content_key, links
from projmem.search.filters import has_facet
from projmem.workspace.collection import Shelf
from projmem.workspace.workspace import Place, Workspace
from projmem.writing import supersede
from projmem.writing.locking import locked_places
from projmem.writing.references import require_registered
from projmem.writing.remember import Saved, visible_ids_by_content
from projmem.writing.supersede import without_link


def _private_place(workspace: Workspace, reference: str, scope: str | None) -> Place:
    place = workspace.locate(reference, scope)
    if place.shelf.name != "project":
        return place
    # A promotion that was cut short leaves the memory in both scopes.
    for shelf in workspace.shelves():
        if shelf.name != "project" and shelf.store.has(place.id):
            return workspace.locate(place.id, shelf.name)
    raise InvalidInputError(
        f"{place.id} is in the project scope already.", "Commit it to share it.", code="ALREADY_SHARED"
    )


def _shareable(workspace: Workspace, place: Place, project: Shelf, allow_secrets: bool) -> Record:
    """The record without what is private to its scope."""
    record = place.read()
    for kind, target in links(record):
        if not project.store.has(target):
            record = without_link(record, kind, target)
            workspace.warn(f"The link to {target} was dropped, since that memory is not in the project.")
    # A secret that was allowed in private has not been allowed into git.
    record = {key: value for key, value in record.items() if key != "allowed_secrets"}
    if place.shelf.name == "session" or record.get("source") == CAPTURED_PROMPT:
        record.pop("expires_at", None)
    if record.get("source") == CAPTURED_PROMPT:
        del record["source"]
    require_registered(workspace, "project", record.get("labels", []))
    return validated(record, allow_secrets=allow_secrets, before=record)


def _remove_private(place: Place) -> None:
    """The private memories that it superseded stay hidden."""
    for old in supersede.replaced_by(place.shelf, place.read()):
        supersede.keep_hidden(old, place.id)
    place.shelf.remove(place.id)


def _redirect_links(place: Place, shared_id: str) -> None:
    """Point the links to the private copy at the project's memory that says the same."""
    for entry in place.shelf.entries(*has_facet("related", [place.id])):
        record = place.shelf.store.read(entry.id, archived=entry.archived)
        related = record["relationships"]["related"]
        moved = [link | {"id": shared_id} for link in related if link["id"] == place.id]
        record = patched(without_link(record, "related", place.id), {"relationships": {"related": moved}})
        place.shelf.save(record, archived=entry.archived)


def promote(workspace: Workspace, reference: str, scope: str | None, *, allow_secrets: bool) -> Saved:
    """The id stays the same, so private links to it still hold. The shared file is written first."""
    project = workspace.shelf("project")
    with locked_places(lambda: [_private_place(workspace, reference, scope)], project) as (place,):
        if place.archived:
            raise NotFoundError(f"{place.id} is archived.", f"Run `projmem restore {place.id}` first.")
        record = _shareable(workspace, place, project, allow_secrets)
        key = content_key(record)
        existing = visible_ids_by_content(project, [key]).get(key)
        if existing is None and project.store.has(place.id):
            if content_key(workspace.locate(place.id, "project").read()) != key:
                raise InvalidInputError(
                    f"The project has a different memory with the id '{place.id}'.",
                    "Add this one's text to the project with `projmem add`.",
                    code="ID_EXISTS",
                )
            existing = place.id
        if existing is None:
            supersede.require_no_cycle(project, record)
            project.save(record)
        elif existing != place.id:
            _redirect_links(place, existing)
        shared = workspace.locate(existing or place.id, "project")
        if shared.id == place.id:
            supersede.mark_superseded(project, shared.read())
            supersede.name_in_successors(project, shared.read())
        _remove_private(place)
        for entry in project.entries("e.id = ? AND e.archived = ? AND NOT e.orphan", shared[1:]):
            if entry.archived or entry.status in ("superseded", "wrong"):
                state = "archived" if entry.archived else entry.status
                workspace.warn(f"{shared.id} is {state}, so searches will not show it.")
    return Saved(shared.id, shared.path, "project", existing is None)

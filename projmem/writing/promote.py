"""Moving a private memory into the project, where the team will see it."""

from projmem.model.errors import InvalidInputError, NotFoundError
from projmem.model.patch import patched
from projmem.model.payload import validated
from projmem.model.record import CAPTURED_PROMPT, Record, content_key, links
from projmem.search.filters import has_facet
from projmem.workspace.collection import Shelf
from projmem.workspace.workspace import Place, Workspace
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
    """What it superseded stays hidden, which it would not if it named an absent successor."""
    for entry in place.shelf.entries(*has_facet("superseded_by", [place.id])):
        record = place.shelf.store.read(entry.id, archived=entry.archived)
        place.shelf.save(without_link(record, "superseded_by", place.id), archived=entry.archived)
    place.shelf.remove(place.id)


def _redirect_links(place: Place, shared_id: str) -> None:
    """The project says the same under another id, so what led to the private copy leads there."""
    for entry in place.shelf.entries(*has_facet("related", [place.id])):
        record = place.shelf.store.read(entry.id, archived=entry.archived)
        related = record["relationships"]["related"]
        moved = [link | {"id": shared_id} for link in related if link["id"] == place.id]
        record = patched(without_link(record, "related", place.id), {"relationships": {"related": moved}})
        place.shelf.save(record, archived=entry.archived)


def promote(workspace: Workspace, reference: str, scope: str | None, *, allow_secrets: bool) -> Saved:
    """The id stays the same, so private links to it still hold. The shared file is written first."""
    project = workspace.shelf("project")
    place = _private_place(workspace, reference, scope)
    if place.archived:
        raise NotFoundError(f"{place.id} is archived.", f"Run `projmem restore {place.id}` first.")
    with project.writing(), place.shelf.writing():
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
            project.save(record)
        elif existing != place.id:
            _redirect_links(place, existing)
        _remove_private(place)
    if record["status"] in ("superseded", "wrong") and existing is None:
        workspace.warn(f"{place.id} is {record['status']}, so searches will not show it.")
    shared = workspace.locate(existing or place.id, "project")
    return Saved(shared.id, shared.path, "project", existing is None)

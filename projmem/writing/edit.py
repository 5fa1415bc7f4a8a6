"""Changing a memory in place."""

from projmem.model.errors import InvalidInputError, NotFoundError
from projmem.model.ids import reference as id_reference
from projmem.model.patch import patched
from projmem.model.payload import Payload, normalize, validated
from projmem.model.record import Record, canonical, fact_sentence, links
from projmem.model.text import counted
from projmem.workspace.workspace import Place, Workspace
from projmem.writing import supersede
from projmem.writing.references import require_registered, resolve_references


def update(
    workspace: Workspace,
    reference: str,
    patch: Payload,
    *,
    scope: str | None = None,
    replace: bool = False,
    allow_secrets: bool = False,
) -> tuple[Place, Record]:
    fields = normalize(patch)
    if not (fields or allow_secrets):
        raise InvalidInputError("There is nothing to change.", "Give a field, such as --content or --tag.")
    place = workspace.locate(reference, scope)
    with place.shelf.writing():
        place = workspace.locate(place.id, place.shelf.name)  # it may have been archived meanwhile
        before = place.read()
        resolve_references(workspace, place.shelf, fields, before, allow_secrets=allow_secrets)
        after = apply_patch(workspace, place, fields, replace=replace, allow_secrets=allow_secrets)
    if "content" in patch and after["description"] != before["description"]:
        _warn_of_earlier_facts(workspace, before, after, fields)
    _warn_of_half_edited_fact(workspace, before, after)
    return place, after


def _warn_of_earlier_facts(workspace: Workspace, before: Record, after: Record, fields: Record) -> None:
    """They may be the rest of the old text, or may have been added one by one: only the caller knows."""
    earlier = set(before.get("remembered_facts", ())) - set(fields.get("remembered_facts") or ())
    if kept := earlier.intersection(after.get("remembered_facts", ())):
        workspace.warn(
            f"{after['id']} keeps {counted(len(kept), 'earlier fact')} beside the new text. To drop them, "
            'update it with {"content": "...", "facts": []} and --replace.'
        )


def _warn_of_half_edited_fact(workspace: Workspace, before: Record, after: Record) -> None:
    """Search shows a fact's text while `fact query` reads its triple, so the two could now disagree."""
    if "triple" not in before or "triple" not in after:
        return
    old, new = fact_sentence(before["triple"]), fact_sentence(after["triple"])
    is_reworded = after["description"] != before["description"]
    if is_reworded and new == old and after["description"] != new:
        workspace.warn(
            f"Only the text changed, and `fact query` still answers: {new}. If that no longer holds, "
            f"run `projmem fact invalidate {after['id']}` and add the right fact."
        )
    elif not is_reworded and new not in (old, after["description"]):
        workspace.warn(
            f"Only the triple changed, and the text still reads: {after['description']}. "
            f"Reword it with `projmem update {after['id']} TEXT`."
        )


def apply_patch(
    workspace: Workspace, place: Place, fields: Record, *, replace: bool = False, allow_secrets: bool = False
) -> Record:
    """Needs the shelf's lock. A patch that changes nothing leaves the file as it is."""
    shelf, before = place.shelf, place.read()
    if fields.get("id", place.id) != place.id:
        raise InvalidInputError("An id cannot be changed.", "Add a new memory with --supersedes.")
    fields = {key: value for key, value in fields.items() if key != "schema_version"}
    after = validated(patched(before, fields, replace=replace), allow_secrets=allow_secrets, before=before)
    is_revived = fields.get("status") in ("active", "stale")
    if is_revived:
        after = canonical(patched(after, {"relationships": {"superseded_by": None}}))
    require_registered(
        workspace, shelf.name, [x for x in after.get("labels", ()) if x not in before.get("labels", ())]
    )
    if {("related", place.id), ("superseded_by", place.id)} & (set(links(after)) - set(links(before))):
        raise InvalidInputError("A memory cannot link to itself.", "Name two different memories.")
    was_superseding, is_superseding = supersede.superseded_ids(before), supersede.superseded_ids(after)
    if set(is_superseding) - set(was_superseding):
        supersede.require_no_cycle(shelf, after)
    if after == canonical(before):
        after = before
    else:
        after = canonical(supersede.touched(after))
        shelf.save(after, archived=place.archived)
    if "supersedes" in (fields.get("relationships") or ()):
        supersede.mark_superseded(shelf, after)
    for memory_id in set(was_superseding) - set(is_superseding):
        supersede.release(shelf, memory_id, place.id)
    if is_revived:
        supersede.revive(shelf, place.id)
    return after


def unlink(workspace: Workspace, first: str, second: str) -> Record:
    """Remove the `related` link between two memories, whichever holds it. The second may be gone."""
    places = [workspace.locate(first)]
    try:
        places.append(workspace.locate(second))
    except NotFoundError:
        other_ids = [id_reference(second)]
    else:
        other_ids = [places[1].id, places[0].id]
    removed = False
    for place, other_id in zip(places, other_ids, strict=True):
        with place.shelf.writing():
            before = place.read()
            after = supersede.without_link(before, "related", other_id)
            if after != before:
                place.shelf.save(supersede.touched(after), archived=place.archived)
                removed = True
    if not removed:
        raise NotFoundError(
            f"{places[0].id} has no link to {other_ids[0]}.", "`projmem related` shows its links."
        )
    return places[0].read()

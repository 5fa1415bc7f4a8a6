"""Keeping the old file of a supersession in step with the new one, which is what counts."""

from projmem.model import dates
from projmem.model.errors import InvalidInputError, ProjmemError
from projmem.model.patch import patched
from projmem.model.record import SCHEMA_VERSION, Record
from projmem.search.filters import has_facet
from projmem.workspace.collection import Shelf
from projmem.workspace.workspace import Place


def touched(record: Record) -> Record:
    return record | {"schema_version": SCHEMA_VERSION, "updated_at": dates.timestamp()}


def superseded_ids(record: Record) -> list[str]:
    return list(record.get("relationships", {}).get("supersedes", ()))


def _find(shelf: Shelf, memory_id: str) -> tuple[Place, Record] | None:
    if not shelf.store.has(memory_id):
        return None
    place = Place(shelf, memory_id, not shelf.store.path(memory_id).exists())
    try:
        return place, place.read()
    except ProjmemError as error:
        shelf.warn(f"Left unchanged: {error}")
        return None


def require_no_cycle(shelf: Shelf, record: Record) -> None:
    waiting, seen = superseded_ids(record), set()
    while waiting:
        memory_id = waiting.pop()
        if memory_id == record["id"]:
            raise InvalidInputError(
                f"{memory_id} would supersede itself, which would hide it.",
                "To bring back a superseded memory, update it with --status active.",
            )
        if memory_id not in seen and (found := _find(shelf, memory_id)):
            seen.add(memory_id)
            waiting += superseded_ids(found[1])


def mark_superseded(shelf: Shelf, successor: Record) -> None:
    """Runs after the successor is written, and again harmlessly if that run was cut short."""
    for place, old in filter(None, (_find(shelf, memory_id) for memory_id in superseded_ids(successor))):
        status = "wrong" if old["status"] == "wrong" else "superseded"
        new = patched(old, {"status": status, "relationships": {"superseded_by": [successor["id"]]}})
        if new != old:
            shelf.save(touched(new), archived=place.archived)


def without_link(record: Record, kind: str, memory_id: str) -> Record:
    held = record.get("relationships", {}).get(kind, ())
    kept = [link for link in held if (link["id"] if kind == "related" else link) != memory_id]
    return (
        record if len(kept) == len(held) else patched(record, {"relationships": {kind: kept}}, replace=True)
    )


def release(shelf: Shelf, memory_id: str, successor_id: str) -> None:
    """Undo `mark_superseded` for a memory that its successor no longer names."""
    if found := _find(shelf, memory_id):
        place, old = found
        new = without_link(old, "superseded_by", successor_id)
        if new != old:
            if new["status"] == "superseded" and not new["relationships"]["superseded_by"]:
                new["status"] = "active"
            shelf.save(touched(new), archived=place.archived)


def revive(shelf: Shelf, memory_id: str) -> None:
    """Take the memory out of each successor's `supersedes`, which would otherwise go on hiding it."""
    for entry in shelf.entries(*has_facet("supersedes", [memory_id])):
        record = shelf.store.read(entry.id, archived=entry.archived)
        shelf.save(touched(without_link(record, "supersedes", memory_id)), archived=entry.archived)

"""Changing both files of a supersession. The successor's `supersedes` decides; the old file mirrors it."""

from projmem.model import dates
from projmem.model.errors import InvalidInputError, ProjmemError
from projmem.model.patch import patched
from projmem.model.record import SCHEMA_VERSION, Record
from projmem.model.succession import successor_ids
from projmem.search.filters import Where, has_facet, one_of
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
    newer = {record["id"], *successor_ids(record)}
    while waiting:
        memory_id = waiting.pop()
        if memory_id in newer:
            raise InvalidInputError(
                f"{memory_id} would supersede itself, which would hide it.",
                "To bring back a superseded memory, update it with --status active.",
            )
        if memory_id not in seen and (found := _find(shelf, memory_id)):
            seen.add(memory_id)
            waiting += superseded_ids(found[1])


def mark_superseded(shelf: Shelf, successor: Record) -> None:
    """Call it after the successor is written. It is safe to repeat."""
    for place, old in filter(None, (_find(shelf, memory_id) for memory_id in superseded_ids(successor))):
        status = "wrong" if old["status"] == "wrong" else "superseded"
        new = patched(old, {"status": status, "relationships": {"superseded_by": [successor["id"]]}})
        if new != old:
            shelf.save(touched(new), archived=place.archived)


def name_in_successors(shelf: Shelf, record: Record) -> None:
    """Add a memory to the `supersedes` of each successor that it names, since only that link hides it."""
    for place, successor in filter(None, (_find(shelf, memory_id) for memory_id in successor_ids(record))):
        new = patched(successor, {"relationships": {"supersedes": [record["id"]]}})
        if new != successor and place.id != record["id"]:
            shelf.save(touched(new), archived=place.archived)


def without_link(record: Record, kind: str, memory_id: str) -> Record:
    held = record.get("relationships", {}).get(kind, ())
    kept = [link for link in held if (link["id"] if kind == "related" else link) != memory_id]
    return (
        record if len(kept) == len(held) else patched(record, {"relationships": {kind: kept}}, replace=True)
    )


def release(shelf: Shelf, memory_id: str, successor_id: str) -> None:
    """Undo `mark_superseded`. Call it before the successor drops its link, which a second run needs."""
    if found := _find(shelf, memory_id):
        place, old = found
        new = without_link(old, "superseded_by", successor_id)
        if new["status"] == "superseded" and not successor_ids(new):
            new = new | {"status": "active"}
        if new != old:
            shelf.save(touched(new), archived=place.archived)


def replaced_by(shelf: Shelf, successor: Record) -> list[Place]:
    """The memories that the successor names and that are hidden as superseded now."""
    where = one_of("e.id", superseded_ids(successor)) & Where("e.state = 'superseded' AND NOT e.orphan")
    return [Place(shelf, entry.id, entry.archived) for entry in shelf.entries(*where)]


def keep_hidden(old: Place, successor_id: str) -> None:
    """Call it before the successor leaves. A superseded memory that names no successor stays hidden."""
    before = old.read()
    after = without_link(before, "superseded_by", successor_id) | {"status": "superseded"}
    if after != before:
        old.shelf.save(after, archived=old.archived)


def relink(old: Place, successor_id: str) -> None:
    """Undo `keep_hidden`, once the successor is back."""
    before = old.read()
    after = patched(before, {"status": "superseded", "relationships": {"superseded_by": [successor_id]}})
    if after != before:
        old.shelf.save(after, archived=old.archived)


def warn_of_shown(shelf: Shelf, ids: list[str]) -> None:
    """Tell the writer which of these memories have lost their successor."""
    where = one_of("e.id", ids)
    query = f"SELECT file, notice FROM entries e JOIN files ON name = file WHERE e.orphan AND {where.sql}"
    for file, notice in shelf.catalog.rows(query, where.parameters) if ids else ():
        shelf.warn(f"{shelf.base / file}: {notice}")


def revive(shelf: Shelf, memory_id: str) -> None:
    """Take the memory out of each successor's `supersedes`, which would otherwise go on hiding it."""
    for entry in shelf.entries(*has_facet("supersedes", [memory_id])):
        record = shelf.store.read(entry.id, archived=entry.archived)
        shelf.save(touched(without_link(record, "supersedes", memory_id)), archived=entry.archived)

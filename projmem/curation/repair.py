"""Mending what a memory cites, where that takes no judgement."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from projmem.anchors.doubt import LOW
from projmem.anchors.freshness import AnchorState, Checker, Freshness
from projmem.curation.rereading import stored_now
from projmem.curation.verify import with_moves
from projmem.model.errors import ProjmemError
from projmem.model.inferred import FIELD, inferred_items, with_inferred
from projmem.model.paths import tidy_path
from projmem.model.record import SUBJECT, Record, canonical, subject_files
from projmem.workspace.collection import IndexedStore
from projmem.workspace.entry import Entry


@dataclass(frozen=True)
class Repair:
    entry: Entry
    record: Record
    moved: list[AnchorState]
    dropped: list[AnchorState]


def without_files(record: Record, paths: Collection[str]) -> Record:
    if not paths:
        return record
    if FIELD in record:
        kept = [path for path in inferred_items(record, "files") if tidy_path(path) not in paths]
        record = with_inferred(record, {"files": kept})
    files = [path for path in subject_files(record) if tidy_path(path) not in paths]
    return canonical(record | {SUBJECT: record.get(SUBJECT, {}) | {"files": files}})


def _dispensable(checker: Checker, entry: Entry, freshness: Freshness) -> list[AnchorState]:
    """The gone files that the lesson does not depend on, if a commit deleted them.

    Any other file may be back in a moment, or exist on another machine. A guard may be meant to keep it gone.
    """
    listed = slice(len(entry.memory.anchors), None)
    is_minor = any(each.state == "missing" and each.doubt == LOW for each in freshness.anchors[listed])
    if not is_minor or "guard" in entry.memory.to_dict():
        return []
    files = checker.explained(entry, freshness).anchors[listed]
    return [each for each in files if each.state == "missing" and each.doubt == LOW and each.commit]


def repair_of(checker: Checker, entry: Entry, freshness: Freshness) -> Repair | None:
    if freshness.state in ("fresh", "unanchored"):
        return None
    before, dropped = entry.memory.to_dict(), _dispensable(checker, entry, freshness)
    after = without_files(with_moves(before, freshness), {each.path for each in dropped})
    moved = [each for each in freshness.anchors if each.moved_to and each.state != "missing"]
    return Repair(entry, after, moved, dropped) if after != before else None


def save_repairs(store: IndexedStore, repairs: Sequence[Repair]) -> list[Repair]:
    """Returns those that were saved. `updated_at` stays, since nobody confirmed the memory."""
    saved = []
    with store.writing():
        for repair in repairs:
            if stored_now(store, repair.entry.id) != repair.entry.memory.to_dict():
                store.warn(f"{repair.entry.id} was edited meanwhile and is left as it is. Run this again.")
                continue
            try:
                store.save(repair.record)
                saved.append(repair)
            except ProjmemError as error:
                store.warn(f"{repair.entry.id} is left as it is. {error}")
    return saved

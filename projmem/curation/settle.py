"""Carrying out a decision about an item of the tidy queue."""

from dataclasses import dataclass

from projmem.anchors.anchor import Anchor, cite
from projmem.anchors.freshness import Checker
from projmem.curation.confirm import confirm
from projmem.curation.repair import without_files
from projmem.curation.verify import entry_of, with_moves
from projmem.index.where import LACKS_SUCCESSOR, with_ids
from projmem.model.errors import InvalidInputError, require_choice
from projmem.model.inferred import authored, inferred_items, is_inferred, with_inferred
from projmem.model.payload import Payload, normalize
from projmem.model.record import SUBJECT, Record, canonical, cited_paths
from projmem.model.results import no_progress
from projmem.workspace.workspace import MemoryFile, Workspace
from projmem.writing import remove
from projmem.writing.edit import update
from projmem.writing.locking import locked_file
from projmem.writing.remember import remember_all

# For each answer, the ways to give it: with a `memory`, with an `other` id, or with neither.
_TAKES = {
    "confirm": ("",),
    "reword": ("memory",),
    "supersede": ("memory", "other"),
    "forget": ("",),
    "both_hold": ("other",),
}
# A successor is filed and shown as the memory that it replaces was.
_INHERITED = ("type", "importance", "labels", "tags", "triggers", "commands", "guard", SUBJECT)


@dataclass(frozen=True)
class Settled:
    """`successor` is the memory that supersedes it. `dropped` holds the gone code that it no longer cites."""

    id: str
    answer: str
    dropped: list[str]
    successor: str | None = None


def _citing_what_exists(workspace: Workspace, file: MemoryFile) -> tuple[Record, list[str]]:
    """The record with moved code followed and gone code left out, and what was left out."""
    entry = entry_of(workspace, file.id, file.store.name)
    freshness = Checker(workspace, thorough=True).check([entry])[0]
    record, count = with_moves(entry.memory.to_dict(), freshness), len(entry.memory.anchors)
    pairs = zip(record.get("anchors", ()), freshness.anchors, strict=False)
    gone: list[Anchor] = [anchor for anchor, state in pairs if state.state == "missing"]
    if any(is_inferred(record, "anchors", anchor) for anchor in gone):
        kept = [anchor for anchor in inferred_items(record, "anchors") if anchor not in gone]
        record = with_inferred(record, {"anchors": kept})
    record = record | {"anchors": [anchor for anchor in record.get("anchors", ()) if anchor not in gone]}
    record = without_files(record, {s.path for s in freshness.anchors[count:] if s.state == "missing"})
    dropped = [state.cited for state in freshness.anchors if state.state == "missing"]
    return canonical(record), list(dict.fromkeys(dropped))


def _require_guard_kept(before: Record, after: Record) -> None:
    if before.get("guard") and not cited_paths(after):
        raise InvalidInputError(
            f"{before['id']} guards only code that is gone, and confirming it would drop that guard.",
            f"Give it the files to guard now, or archive it with `projmem forget {before['id']}`.",
            code="ANCHOR_MISSING",
        )


def _confirm(workspace: Workspace, file: MemoryFile) -> list[str]:
    scope = file.store.name
    record, dropped = _citing_what_exists(workspace, file)
    if dropped:
        _require_guard_kept(file.read(), record)
        file.store.save(record, archived=file.archived)
    if file.store.entries(LACKS_SUCCESSOR & with_ids([file.id])):
        update(workspace, file.id, {"status": "active"}, scope=scope)
    confirm(workspace, file.id, scope)
    return dropped


def _reword(workspace: Workspace, file: MemoryFile, memory: Payload) -> list[str]:
    """The text is written first, so a run that is stopped leaves the memory on the queue, not confirmed."""
    from projmem.grounding.infer import grounded

    update(workspace, file.id, memory, scope=file.store.name, replace=True)
    dropped = _confirm(workspace, file)
    record = file.read()
    if (tied := grounded(workspace, [record], file.store.name, no_progress)[0]) != record:
        file.store.save(tied, archived=file.archived)
    return dropped


def _new_successor(workspace: Workspace, file: MemoryFile, memory: Payload) -> str:
    old, fields = authored(_citing_what_exists(workspace, file)[0], ["files", "anchors"]), normalize(memory)
    inherited = {key: old[key] for key in _INHERITED if key in old}
    # Cited by name, so that they take the present code. Lines may have shifted, so those are left out.
    inherited["anchors"] = [
        cite(a["path"], a.get("symbol")) for a in old.get("anchors", ()) if "lines" not in a
    ]
    links = fields.get("relationships") or {}
    fields["relationships"] = links | {"supersedes": [*links.get("supersedes", ()), file.id]}
    (saved,) = remember_all(workspace, [inherited | fields], file.store.name)
    if saved.id == file.id:
        raise InvalidInputError("The new memory says the same as the old one.", "Answer confirm instead.")
    return saved.id


def _require_fitting(answer: str, memory: Payload | None, other: str | None) -> None:
    takes = _TAKES[require_choice("answer", answer, _TAKES)]
    if "+".join(name for name, value in (("memory", memory), ("other", other)) if value) not in takes:
        wanted = " or ".join(f"'{name}'" for name in takes if name) or "neither 'memory' nor 'other'"
        raise InvalidInputError(
            f"The answer {answer} takes {wanted}. Nothing was changed.",
            "'memory' holds the new description and other fields; 'other' is another memory's id.",
        )


def settle(
    workspace: Workspace, reference: str, answer: str, memory: Payload | None, other: str | None, scope: str
) -> Settled:
    _require_fitting(answer, memory, other)
    with locked_file(workspace, reference, scope) as file:
        other_id = workspace.locate(other, scope).id if other else None
        if answer == "confirm":
            return Settled(file.id, answer, _confirm(workspace, file))
        if answer == "reword":
            return Settled(file.id, answer, _reword(workspace, file, memory or {}))
        if answer == "forget":
            remove.move(workspace, file.id, scope, to_archive=True)
        elif answer == "both_hold":
            update(workspace, file.id, {"related": [other_id]}, scope=scope)
        elif other_id:
            update(workspace, other_id, {"supersedes": [file.id]}, scope=scope)
            return Settled(file.id, answer, [], other_id)
        else:
            return Settled(file.id, answer, [], _new_successor(workspace, file, memory or {}))
        return Settled(file.id, answer, [])

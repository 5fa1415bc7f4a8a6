"""Merging duplicates within one scope."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from projmem.curation.duplicates import (
    THRESHOLD,
    Comparison,
    Contradiction,
    Group,
    SimilarPair,
    comparable_records,
)
from projmem.curation.merge import merged
from projmem.curation.rereading import stored_now
from projmem.model.errors import InvalidInputError
from projmem.model.payload import validated
from projmem.model.record import Record
from projmem.model.results import Progress
from projmem.search.filters import has_facet
from projmem.workspace.collection import Shelf
from projmem.workspace.workspace import Workspace
from projmem.writing.supersede import mark_superseded, require_no_cycle, touched


@dataclass(frozen=True)
class Consolidation:
    """With `applied`, `groups` holds those that were merged. The pairs are never merged."""

    groups: list[Group]
    contradictions: list[Contradiction]
    applied: bool
    similar: list[SimilarPair] = field(default_factory=list)


def _finish_interrupted(shelf: Shelf) -> None:
    """Mark the duplicates of a run that was stopped after it wrote the memory that stays."""
    unmarked = shelf.catalog.column("SELECT id FROM entries WHERE state = 'superseded' AND status != state")
    for successor in shelf.entries(*has_facet("supersedes", unmarked)):
        if record := stored_now(shelf, successor.id, archived=successor.archived):
            mark_superseded(shelf, record)


def _incoming_links(shelf: Shelf, ids: list[str]) -> dict[str, list[Record]]:
    """For each of these memories, a link back to each memory that links to it."""
    links: dict[str, list[Record]] = {}
    for entry in shelf.entries(*has_facet("related", ids)):
        for link in entry.memory.relationships["related"]:
            links.setdefault(link["id"], []).append(link | {"id": entry.id})
    return links


def _merge(
    shelf: Shelf, group: Group, compared: Mapping[str, Record], links: Mapping[str, list[Record]]
) -> bool:
    ids = [group.id, *(duplicate.id for duplicate in group.duplicates)]
    if any(stored_now(shelf, each) != compared[each] for each in ids):
        shelf.warn(f"The group of {group.id} was edited meanwhile and is not merged. Run this again.")
        return False
    kept, *others = (compared[each] for each in ids)
    record = touched(merged(kept, others, [link for each in ids[1:] for link in links.get(each, ())]))
    try:
        record = validated(record, before=record)
        require_no_cycle(shelf, record)
        shelf.save(record)
    except InvalidInputError as error:
        shelf.warn(f"The group of {group.id} is not merged. {error.message}")
        return False
    mark_superseded(shelf, record)
    return True


def consolidate(
    workspace: Workspace,
    references: Sequence[str],
    scope: str,
    *,
    apply: bool,
    threshold: float | None,
    progress: Progress,
) -> Consolidation:
    threshold = THRESHOLD if threshold is None else threshold
    if not 0.5 <= threshold <= 1:
        raise InvalidInputError(f"The threshold {threshold} is out of range.", "Give a number from 0.5 to 1.")
    shelf = workspace.shelf(scope)
    wanted = {workspace.locate(reference, scope).id for reference in references}
    records = comparable_records(shelf)
    comparison = Comparison(workspace, shelf, records, progress)
    groups = comparison.groups()
    contradictions, similar = comparison.pairs(threshold)
    if wanted:
        groups = [group for group in groups if wanted & {group.id, *(each.id for each in group.duplicates)}]
        contradictions = [pair for pair in contradictions if wanted & {pair.id, pair.other_id}]
        similar = [pair for pair in similar if wanted & {pair.id, pair.other_id}]
    if apply:
        groups = _apply(shelf, groups, {record["id"]: record for record in records}, progress)
    return Consolidation(groups, contradictions, apply, similar)


def _apply(
    shelf: Shelf, groups: list[Group], compared: Mapping[str, Record], progress: Progress
) -> list[Group]:
    done = []
    with shelf.writing():
        _finish_interrupted(shelf)
        links = _incoming_links(shelf, [each.id for group in groups for each in group.duplicates])
        for position, group in enumerate(groups, 1):
            if _merge(shelf, group, compared, links):
                done.append(group)
            progress("Merging", position, len(groups))
    return done

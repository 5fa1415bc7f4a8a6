"""One queue of everything that needs a person's decision."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from projmem.anchors.freshness import OUTDATED, Checker
from projmem.curation.consolidate import Consolidation, consolidate
from projmem.curation.expiry import archive_expired, expired_entries, old_session_notes
from projmem.curation.verify import check_all, reciting
from projmem.git.authors import last_authors
from projmem.index.where import ARCHIVED, LACKS_SUCCESSOR
from projmem.model import dates
from projmem.model.record import changed_at
from projmem.model.results import Progress
from projmem.model.text import clip
from projmem.search.filters import Filters, where_for
from projmem.store.store import file_name
from projmem.workspace.collection import IndexedStore
from projmem.workspace.entry import Entry
from projmem.workspace.workspace import Workspace

CONFIRM_AFTER_DAYS = 180
# Most urgent first.
KINDS = (
    *("missing", "changed", "supersession", "contradiction", "duplicate", "similar"),
    *("expired", "unconfirmed", "session"),
)


@dataclass(frozen=True, kw_only=True)
class TidyItem:
    """`author` is None for a memory that git has not seen. `settled` is true once `apply` dealt with it."""

    id: str
    kind: str
    description: str
    detail: str
    author: str | None = None
    command: str
    settled: bool = False


def _item(memory_id: str, description: str, kind: str, detail: str, command: str) -> TidyItem:
    description = clip(description, 500)
    return TidyItem(
        id=memory_id, kind=kind, description=description, detail=detail, command=f"projmem {command}"
    )


def _outdated(workspace: Workspace, entries: Sequence[Entry], progress: Progress) -> Iterator[TidyItem]:
    for entry, freshness in check_all(Checker(workspace, thorough=True), entries, progress).items():
        if freshness.state in OUTDATED:
            detail = "; ".join(str(each) for each in freshness.anchors if each.state in OUTDATED)
            verb = "verify --confirm" if freshness.state == "changed" else "forget"
            command = reciting(entry, freshness) or f"{verb} {entry.id}"
            yield _item(entry.id, entry.description, freshness.state, detail, command)


def _alike(found: Consolidation, scope_flag: str) -> Iterator[TidyItem]:
    """For each kind of pair, a memory is listed once, with the closest other memory."""
    for pair in {pair.id: pair for pair in reversed(found.contradictions)}.values():
        detail = f"May contradict {pair.other_id} ({pair.reason}): {clip(pair.other_description, 200)}"
        command = f"update {pair.id} --supersedes {pair.other_id}"
        yield _item(pair.id, pair.description, "contradiction", detail, command)
    for group in found.groups:
        detail = f"Repeated by {', '.join(each.id for each in group.duplicates)}"
        command = f"consolidate {group.id} --apply{scope_flag}"
        yield _item(group.id, group.description, "duplicate", detail, command)
    for alike in {each.id: each for each in reversed(found.similar)}.values():
        detail = f"Close to {alike.other_id}: {clip(alike.other_description, 200)}"
        yield _item(alike.id, alike.description, "similar", detail, f"consolidate {alike.id}{scope_flag}")


def _broken_supersessions(store: IndexedStore) -> Iterator[TidyItem]:
    for entry in store.entries(LACKS_SUCCESSOR & ~ARCHIVED):
        detail = "Still shown: its successor is missing, withdrawn, or superseded by it"
        yield _item(entry.id, entry.description, "supersession", detail, f"update {entry.id} --status active")


def _unconfirmed(workspace: Workspace, entries: Sequence[Entry]) -> Iterator[TidyItem]:
    days = workspace.settings.get("tidy", "confirm_after_days", CONFIRM_AFTER_DAYS)
    for entry in entries:
        record = entry.memory.to_dict()
        seen = filter(None, (changed_at(record), record.get("evidence", {}).get("last_validated")))
        last = max(seen, key=dates.epoch, default=None)
        if last and "triple" not in record and time.time() - dates.epoch(last) > days * dates.DAY_SECONDS:
            detail = f"Last written or confirmed on {last[:10]}"
            yield _item(entry.id, entry.description, "unconfirmed", detail, f"verify --confirm {entry.id}")


def _expired(store: IndexedStore, apply: bool) -> list[TidyItem]:
    archived, left = archive_expired(store) if apply else ([], expired_entries(store))
    items = []
    for position, entry in enumerate([*archived, *left]):
        detail = f"Expired on {(entry.memory.expires_at or '')[:10]}"
        item = _item(entry.id, entry.description, "expired", detail, f"forget {entry.id}")
        items.append(replace(item, settled=position < len(archived)))
    return items


def _session_notes(workspace: Workspace, apply: bool) -> Iterator[TidyItem]:
    for note in old_session_notes(workspace, clear=apply):
        item = _item(note["id"], note["description"], "session", "An old session note", "tidy --apply")
        yield replace(item, settled=apply)


def _with_authors(workspace: Workspace, items: list[TidyItem]) -> list[TidyItem]:
    if not (items and workspace.repo):
        return items
    folder = workspace.repo.relative(workspace.locations.project)
    authors = last_authors(workspace.repo, folder)
    return [replace(item, author=authors.get(f"{folder}/{file_name(item.id)}")) for item in items]


def tidy(workspace: Workspace, scope: str, *, apply: bool, progress: Progress) -> list[TidyItem]:
    store = workspace.store(scope)
    entries = store.entries(where_for(Filters()))
    outdated = list(_outdated(workspace, entries, progress))
    flagged = {item.id for item in outdated}
    alike = consolidate(workspace, (), scope, apply=False, threshold=None, progress=progress)
    items = [
        *outdated,
        *_broken_supersessions(store),
        *_alike(alike, "" if scope == "project" else f" --scope {scope}"),
        *_unconfirmed(workspace, [entry for entry in entries if entry.id not in flagged]),
        *(() if scope == "session" else _expired(store, apply)),
    ]
    items = _with_authors(workspace, items) if scope == "project" else items
    if scope != "global":
        items.extend(_session_notes(workspace, apply))
    return sorted(items, key=lambda item: (KINDS.index(item.kind), item.id))

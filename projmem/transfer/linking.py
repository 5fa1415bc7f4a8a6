"""Turning the links between entries into links between memories. None leads from shared to private."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from projmem.model.record import Record, links
from projmem.model.secrets import redact
from projmem.model.text import counted
from projmem.transfer.draft import Link
from projmem.transfer.incoming import Held, Incoming
from projmem.transfer.origins import Origins, tokens
from projmem.workspace.workspace import Workspace

_PRIVATE_TO_A_CLONE = ("local", "session")


class _Target(NamedTuple):
    scope: str
    id: str
    entry: Incoming | None = None


def _relationships(record: Record) -> Record:
    found: Record = record.setdefault("relationships", {})
    return found


class Linker:
    def __init__(self, workspace: Workspace, entries: list[Incoming], held: dict[str, list[Held]]) -> None:
        self._workspace = workspace
        self._entries = [entry for entry in entries if not entry.failure]
        self._named: dict[str | Path, _Target] = {}
        self._related: dict[Incoming, dict[str, list[str]]] = defaultdict(dict)
        self._supersedes: dict[str, set[str]] = defaultdict(set)
        self._superseded: set[str] = set()
        self._refused = 0
        for entry in reversed(self._entries):
            draft = entry.draft
            names: list[str | Path] = [*draft.names, *([entry.path] if draft.key == "" else [])]
            names += [f"{entry.format}:{draft.foreign_id}"] if draft.foreign_id else []
            self._named |= dict.fromkeys(names, _Target(entry.scope, entry.id, entry.twin or entry))
        self._stored = {
            token: _Target(scope, old.id)
            for scope, memories in held.items()
            for old in memories
            for token in tokens(old.source, old.id)
        }

    def link(self) -> None:
        for entry in self._entries:
            for link in entry.draft.links:
                if (target := self._find(entry, link)) and target[:2] != (entry.scope, entry.id):
                    self._add(entry.twin or entry, link, target)
        for entry, reasons in self._related.items():
            stronger = {to for _, to in links(entry.record)}
            related = [
                {"id": to, "reason": redact("; ".join(dict.fromkeys(filter(None, texts))))}
                for to, texts in reasons.items()
                if to not in stronger
            ]
            _relationships(entry.record)["related"] = related
        self._relink_own_records()
        if self._refused:
            self._workspace.warn(
                f"Left out {counted(self._refused, 'link')} that would cross into another scope."
            )

    def _find(self, entry: Incoming, link: Link) -> _Target | None:
        if link.target in self._named:
            return self._named[link.target]
        if isinstance(link.target, Path):  # the file may have been imported before
            return self._stored.get(
                Origins(self._workspace).of(entry.scope, entry.format, link.target, "").token
            )
        return self._stored.get(link.target)

    def _add(self, entry: Incoming, link: Link, target: _Target) -> None:
        may_relate = entry.scope in _PRIVATE_TO_A_CLONE and target.scope != "session"
        if target.scope != entry.scope and not (link.kind == "related" and may_relate):
            self._refused += 1
        elif link.kind == "related":
            self._related[entry].setdefault(target.id, []).append(link.reason)
        elif link.kind == "supersedes":
            self._supersede(_Target(entry.scope, entry.id, entry), target)
        else:
            self._supersede(target, _Target(entry.scope, entry.id, entry))

    def _would_close_a_cycle(self, new: str, old: str) -> bool:
        waiting, seen = [old] if new in self._superseded else [], {old}
        while waiting:
            further = self._supersedes[waiting.pop()] - seen
            seen |= further
            waiting += further
        return new in seen

    def _supersede(self, new: _Target, old: _Target) -> None:
        if old.id in self._supersedes[new.id]:
            return
        if self._would_close_a_cycle(new.id, old.id):
            self._workspace.warn(f"{new.id} and {old.id} supersede each other, so one link was left out.")
            return
        self._supersedes[new.id].add(old.id)
        self._superseded.add(old.id)
        if new.entry:
            _relationships(new.entry.record).setdefault("supersedes", []).append(old.id)
        if old.entry:
            _relationships(old.entry.record).setdefault("superseded_by", []).append(new.id)
            if old.entry.record["status"] != "wrong":
                old.entry.record["status"] = "superseded"

    def _relink_own_records(self) -> None:
        """Our own records name ids already. Those stay, dead ones too, unless they moved or are private."""
        own = [entry for entry in self._entries if entry.draft.verbatim and links(entry.record)]
        if not own:
            return
        moved = {(e.scope, e.record["id"]): e.id for e in self._entries if e.draft.verbatim}
        homes = defaultdict(set)
        for shelf in self._workspace.shelves():
            for memory_id in shelf.catalog.column("SELECT id FROM entries"):
                homes[memory_id].add(shelf.name)
        for entry in self._entries:
            homes[entry.id].add(entry.scope)
        for entry in own:
            fates: dict[str, str | None] = {}
            for _, to in links(entry.record):
                fates[to] = now = moved.get((entry.scope, to), to)
                if entry.scope not in _PRIVATE_TO_A_CLONE and homes[now] and entry.scope not in homes[now]:
                    fates[to] = None
                    self._refused += 1
            _retarget(entry.record["relationships"], fates)


def _retarget(relationships: Record, fates: dict[str, str | None]) -> None:
    if "related" in relationships:
        related = relationships["related"]
        relationships["related"] = [link | {"id": fates[link["id"]]} for link in related if fates[link["id"]]]
    for kind in relationships.keys() & {"supersedes", "superseded_by"}:
        relationships[kind] = [fates[to] for to in relationships[kind] if fates[to]]

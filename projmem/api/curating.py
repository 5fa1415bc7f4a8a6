"""Freshness and upkeep."""

from __future__ import annotations

import projmem
from projmem.api.base import Area, operation
from projmem.model.options import (
    Scope,
)
from projmem.model.payload import listed
from projmem.model.results import Progress, no_progress
from projmem.search.filters import Words


class Curating(Area):
    @operation
    def verify(
        self,
        ids: Words | None = None,
        *,
        fix: bool = False,
        mark_stale: bool = False,
        scope: Scope | None = None,
        progress: Progress = no_progress,
    ) -> list[projmem.types.Verdict]:
        """Compare these memories, or all of the project's, with the code that they cite.

        `fix` rewrites moved anchors. `mark_stale` sets the status of changed and missing ones.
        """
        from projmem.curation.verify import verify

        return [
            verdict
            for home, named in self._workspace.by_holder(listed(ids), scope)
            for verdict in verify(home, named, scope, fix=fix, mark_stale=mark_stale, progress=progress)
        ]

    @operation
    def ground(
        self,
        ids: Words | None = None,
        *,
        apply: bool = False,
        scope: Scope | None = None,
        progress: Progress = no_progress,
    ) -> list[projmem.types.Grounding]:
        """Infer files, anchors and triggers for these memories, or for all of the project's.

        Lists the memories that gain something. Nothing is written without `apply`.
        """
        from projmem.curation.ground import ground

        return [
            grounding
            for home, named in self._workspace.by_holder(listed(ids), scope)
            for grounding in ground(home, named, scope, apply=apply, progress=progress)
        ]

    @operation
    def confirm(self, memory_id: str, *, scope: Scope | None = None) -> projmem.types.Verdict:
        """Record that a memory still holds: its anchors take the present code, and a stale one is active."""
        from projmem.curation.confirm import confirm

        return confirm(self._workspace.holding(memory_id, scope), memory_id, scope)

    @operation
    def consolidate(
        self,
        ids: Words | None = None,
        *,
        apply: bool = False,
        threshold: float | None = None,
        scope: Scope = "project",
        progress: Progress = no_progress,
    ) -> projmem.types.Consolidation:
        """Find duplicates, possible contradictions and similar pairs, or only those that involve `ids`.

        `apply` merges each group of duplicates into one memory, which supersedes the others.
        Memories that differ are never merged; `threshold` only chooses which pairs are listed.
        """
        from projmem.curation.consolidate import consolidate

        return consolidate(
            self._workspace, listed(ids), scope, apply=apply, threshold=threshold, progress=progress
        )

    @operation
    def tidy(
        self, *, apply: bool = False, scope: Scope = "project", progress: Progress = no_progress
    ) -> list[projmem.types.TidyItem]:
        """What needs a person, most urgent first. `apply` archives the expired and clears old sessions."""
        from projmem.curation.tidy import tidy

        return tidy(self._workspace, scope, apply=apply, progress=progress)

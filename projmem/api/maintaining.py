"""Indexing and checking a store."""

from __future__ import annotations

from typing import TYPE_CHECKING

from projmem.api.base import Area, operation
from projmem.model.results import Problem, Progress, no_progress
from projmem.store.sparse import outside_checkout

if TYPE_CHECKING:
    from projmem.curation.reindex import Indexed
    from projmem.curation.stats import Stats


class Maintaining(Area):
    @operation
    def index(
        self, *, cache_only: bool = False, embed: bool = True, progress: Progress = no_progress
    ) -> Indexed:
        """Rebuild the catalogs, complete the vectors and, unless `cache_only`, write INDEX.json."""
        from projmem.curation.reindex import reindex
        from projmem.knowledge.sources import collections

        store = self._workspace.locations.project
        if not cache_only and (absent := outside_checkout(self._workspace.repo, [store])):
            raise absent  # INDEX.json would lose the memories that are not on disk
        sources = collections(self._workspace, None, sync=False)
        return reindex(self._workspace, sources, progress, cache_only=cache_only, embed=embed)

    @operation
    def embed_missing(self, *, progress: Progress = no_progress) -> int:
        """Embed whatever has no vector yet. Returns the number of passages embedded."""
        from projmem.curation.reindex import embed_missing
        from projmem.knowledge.sources import collections

        everything = [*self._workspace.shelves(), *collections(self._workspace, None, sync=False)]
        return embed_missing(self._workspace, everything, progress)

    @operation
    def check(self, *, scope: str | None = None, progress: Progress = no_progress) -> list[Problem]:
        """Validate schemas, ids, labels, links, secrets and INDEX.json. Errors come first."""
        from projmem.review.check import check

        return check(self._workspace, [scope] if scope else [], progress)

    @operation
    def doctor(self) -> list[Problem]:
        """What `check` finds, and what is wrong with the hooks, the caches and the embedding model."""
        from projmem.install.doctor import setup_problems

        return sorted([*self.check(), *setup_problems(self._workspace)], key=lambda problem: problem.severity)

    @operation
    def stats(self, *, scope: str | None = None) -> Stats:
        """Counts by scope, type, status and label."""
        from projmem.curation.stats import stats

        return stats(self._workspace, scope)

"""`ProjectMemory.analytics`."""

from projmem.api.base import Area, operation
from projmem.knowledge import search_history
from projmem.knowledge.search_history import LoggedSearch, SearchStats


class Analytics(Area):
    @operation
    def logs(self, *, limit: int = 20, offset: int = 0) -> list[LoggedSearch]:
        """Past searches, newest first. A limit of 0 means all."""
        return search_history.logs(self._workspace, limit, offset)

    @operation
    def stats(self) -> SearchStats:
        """Totals, the commonest queries, and those that found nothing."""
        return search_history.stats(self._workspace)

    @operation
    def clear(self) -> int:
        """Delete the log. Returns the number of searches that it held."""
        return search_history.clear(self._workspace)

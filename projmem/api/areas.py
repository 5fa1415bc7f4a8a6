"""Sources, facts, tunnels and analytics. Each area is imported when it is first used."""

from __future__ import annotations

import projmem
from projmem.api.base import Area


class Areas(Area):
    @property
    def sources(self) -> projmem.types.Sources:
        """Notes, logs, commits and other stores that are searched beside the memories."""
        from projmem.api.sources import Sources

        return Sources(self._workspace)

    @property
    def facts(self) -> projmem.types.Facts:
        """Dated facts: subject, predicate and object, with a period of validity."""
        from projmem.api.facts import Facts

        return Facts(self._workspace)

    @property
    def tunnels(self) -> projmem.types.Tunnels:
        """Topics that connect sources, scopes and projects."""
        from projmem.api.tunnels import Tunnels

        return Tunnels(self._workspace)

    @property
    def analytics(self) -> projmem.types.Analytics:
        """This clone's private log of searches."""
        from projmem.api.analytics import Analytics

        return Analytics(self._workspace)

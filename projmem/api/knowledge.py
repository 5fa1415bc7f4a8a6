"""Sources, facts, tunnels and analytics. Each area is imported when it is first used."""

from __future__ import annotations

from typing import TYPE_CHECKING

from projmem.api.base import Area

if TYPE_CHECKING:
    from projmem.api.analytics import Analytics
    from projmem.api.facts import Facts
    from projmem.api.sources import Sources
    from projmem.api.tunnels import Tunnels


class Knowledge(Area):
    @property
    def sources(self) -> Sources:
        """Notes, logs, commits and other stores that are searched beside the memories."""
        from projmem.api.sources import Sources

        return Sources(self._workspace)

    @property
    def facts(self) -> Facts:
        """Dated facts: subject, predicate and object, with a period of validity."""
        from projmem.api.facts import Facts

        return Facts(self._workspace)

    @property
    def tunnels(self) -> Tunnels:
        """Topics that connect sources, scopes and projects."""
        from projmem.api.tunnels import Tunnels

        return Tunnels(self._workspace)

    @property
    def analytics(self) -> Analytics:
        """This clone's private log of searches."""
        from projmem.api.analytics import Analytics

        return Analytics(self._workspace)

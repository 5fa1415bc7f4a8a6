"""Sources, facts, tunnels and analytics."""

from projmem.api.base import Area


class Knowledge(Area):
    pass

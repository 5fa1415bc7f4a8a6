"""Git hooks, merges, review and history."""

from projmem.api.base import Area


class Sharing(Area):
    pass

"""The page for browsing."""

from projmem.api.base import Area


class Browsing(Area):
    pass

"""Import and export."""

from projmem.api.base import Area


class Transfer(Area):
    pass

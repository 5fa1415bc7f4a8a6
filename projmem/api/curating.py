"""Freshness and upkeep."""

from projmem.api.base import Area


class Curating(Area):
    pass

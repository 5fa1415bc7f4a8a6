from projmem.search.by_error import Output, triggered_by

__all__ = ["Output", "triggered_by"]

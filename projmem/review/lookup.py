"""Finding an id among memories that no catalog holds: deleted ones, or those in conflict."""

from collections.abc import Iterable

from projmem.model import ids
from projmem.model.errors import ProjmemError


def matching_id(reference: str, known: Iterable[str]) -> str | None:
    wanted, candidates = ids.reference(reference), set(known)
    if wanted in candidates:
        return wanted
    if len(wanted) < ids.MIN_PREFIX:
        return None
    found = sorted(each for each in candidates if each.startswith(wanted) or each[-8:].startswith(wanted))
    if len(found) > 1:
        raise ProjmemError(
            f"'{wanted}' could be any of {', '.join(found[:10])}.",
            "Give more of the id.",
            code="AMBIGUOUS_ID",
        )
    return found[0] if found else None

"""Folding duplicates into one record, so that nothing they say is lost."""

from collections.abc import Sequence
from typing import Any

from projmem.model import dates
from projmem.model.jsontext import compact
from projmem.model.patch import item_key
from projmem.model.record import DEFAULT_IMPORTANCE, DEFAULT_TYPE, Record, squeezed


def _key(item: Any) -> str:
    # Two fingerprints of one place both stay, or the merge would vouch for code that has changed.
    return compact(item) if isinstance(item, dict) and "fingerprint" in item else item_key(item)


def _union(ours: Any, theirs: Any) -> Any:
    """Lists are joined. Of two single values, ours stays."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return theirs | {key: _union(value, theirs.get(key)) for key, value in ours.items()}
    if isinstance(ours, list) and isinstance(theirs, list):
        items: dict[str, Any] = {}
        for item in (*ours, *theirs):
            items[_key(item)] = _union(items.get(_key(item), item), item)
        return list(items.values())
    return ours


def _displaced(kept: Record, other: Record) -> Record:
    """The other record's single values that lose to the kept one's, as items of lists."""

    def losing(ours: Record, theirs: Record, *keys: str) -> list[str]:
        return [theirs[key] for key in keys if key in theirs and squeezed(ours[key]) != squeezed(theirs[key])]

    kind = other.get("type", DEFAULT_TYPE)
    sources = losing(kept, other, "source")
    sources += losing(kept.get("evidence", {}), other.get("evidence", {}), "created_from_task")
    return {
        "remembered_facts": losing(kept, other, "description", "context", "goal"),
        "tags": [kind] if kind not in (DEFAULT_TYPE, kept.get("type")) else [],
        "scope": {"applies_to": losing(kept.get("scope", {}), other.get("scope", {}), "project", "area")},
        "evidence": {"references": sources},
    }


def merged(kept: Record, others: Sequence[Record], linked_from: Sequence[Record]) -> Record:
    """`linked_from` holds `{id, reason}` for each memory that links to one of the others."""
    group = [kept, *others]
    ids = [record["id"] for record in group]
    result: Record = kept
    for other in others:
        result = _union(result, other)
        result = _union(result, _displaced(result, other))
    result = _union(result, {"relationships": {"related": list(linked_from), "supersedes": ids[1:]}})
    relationships = result["relationships"] | {
        "related": [link for link in result["relationships"]["related"] if link["id"] not in ids],
        "superseded_by": kept.get("relationships", {}).get("superseded_by"),
    }
    expiries = [record.get("expires_at") for record in group]
    return {
        **result,
        "importance": max(record.get("importance", DEFAULT_IMPORTANCE) for record in group),
        "expires_at": None if None in expiries else max(filter(None, expiries), key=dates.epoch),
        "relationships": relationships,
    }

"""Lining up the items of three versions of a list, so that they can be merged one by one."""

import json
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import count
from typing import Any

# What an item is, and which repeat of it.
Key = tuple[str, int]
_MOST_COMPARISONS = 2500


def keyed(items: Sequence[Any], identity: str | None, base: Sequence[Key] = ()) -> dict[Key, Any]:
    """An object is known by its `identity` field, and anything else by its value."""
    names = [
        json.dumps(item[identity] if isinstance(item, dict) and identity in item else item, sort_keys=True)
        for item in items
    ]
    # Where an item repeats, its neighbours tell which of the base's repeats it is.
    blocks = SequenceMatcher(None, [name for name, _ in base], names, False).get_matching_blocks()
    keys = {at + step: base[was + step] for was, at, size in blocks for step in range(size)}
    taken = set(keys.values())
    for position, name in enumerate(names):
        if position not in keys:
            keys[position] = next((name, repeat) for repeat in count() if (name, repeat) not in taken)
            taken.add(keys[position])
    return {keys[position]: item for position, item in enumerate(items)}


def _pairs(gone: list[Key], new: list[Key]) -> dict[Key, Key]:
    if len(gone) == len(new) or len(gone) * len(new) > _MOST_COMPARISONS:
        return dict(zip(new, gone, strict=False))
    likeness = {(a, b): SequenceMatcher(None, a[0][:300], b[0][:300]).ratio() for a in new for b in gone}
    paired: dict[Key, Key] = {}
    for rewritten, original in sorted(likeness, key=lambda pair: -likeness[pair]):
        if rewritten not in paired and original not in paired.values():
            paired[rewritten] = original
    return paired


def following_rewrites(base: dict[Key, Any], side: dict[Key, Any], other: dict[Key, Any]) -> dict[Key, Any]:
    """The side's items, where a new one that stands in an old one's place takes the old one's key."""
    old, new = list(base), list(side)
    originals: dict[Key, Key] = {}
    for action, start, end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        if action == "replace":
            gone = [key for key in old[start:end] if key not in side]
            written = [key for key in new[new_start:new_end] if key not in base]
            originals |= _pairs(gone, written)
    # What both sides wrote keeps its own key, so that it is kept once.
    return {key if key in other else originals.get(key, key): item for key, item in side.items()}


def merged_order(base: list[Key], ours: list[Key], theirs: list[Key]) -> list[Key] | None:
    """Every key of either side, in an order true to both. None if they reordered in different ways."""
    in_base = set(base)
    common = in_base & set(ours) & set(theirs)
    was, our_order, their_order = ([key for key in keys if key in common] for keys in (base, ours, theirs))
    if their_order not in (was, our_order):
        if our_order != was:
            return None
        ours, theirs = theirs, ours
    order, in_ours, in_theirs = list(ours), set(ours), set(theirs)
    position = 0
    for key in theirs:
        if key in in_ours:
            position = order.index(key) + 1
            continue
        while position < len(order) and order[position] not in in_base and order[position] not in in_theirs:
            position += 1  # keep each side's additions together
        order.insert(position, key)
        position += 1
    return order

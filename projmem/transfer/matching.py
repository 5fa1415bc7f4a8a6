"""Which entries the store already has: by id, by content or by origin, hidden memories included."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from projmem.store.locations import short_hash
from projmem.store.store import file_name, id_of
from projmem.transfer.incoming import Held, Incoming
from projmem.transfer.origins import tokens
from projmem.workspace.collection import Shelf

_HELD = (
    "SELECT id, archived, status, content_key, coalesce(json_extract(record, '$.source'), '') "
    "FROM entries JOIN bodies USING (n) ORDER BY archived, id"
)


def held_in(shelf: Shelf) -> list[Held]:
    return [Held(row[0], bool(row[1]), *row[2:]) for row in shelf.catalog.rows(_HELD)]


def _state(entry: Incoming) -> tuple[str, str, bool]:
    return entry.content, entry.record["status"], entry.draft.archived


def _find_twins(entries: list[Incoming]) -> None:
    """Our own records are the same only by id, since a store may hold two that say the same."""
    first: dict[Hashable, Incoming] = {}
    for entry in entries:
        earlier = first.setdefault(entry.record["id"] if entry.draft.verbatim else _state(entry), entry)
        if earlier is not entry and entry.draft.verbatim and earlier.record != entry.record:
            entry.failure = f"Its id is also that of {earlier.draft.place}. Give one of them another id."
        elif earlier is not entry:
            entry.twin = earlier


_Rule = tuple[bool, Callable[[Incoming], Hashable], Callable[[Held], Iterable[Hashable]]]
# Surest first. Each has: whether it is for our own records, an entry's key, and a memory's keys.
_RULES: tuple[_Rule, ...] = (
    (True, lambda new: new.record["id"], lambda old: [old.id]),
    (False, lambda new: (new.record["id"], new.content), lambda old: [(old.id, old.content)]),
    (
        False,
        lambda new: (new.token, new.content),
        lambda old: [(token, old.content) for token in tokens(old.source, old.id) if token],
    ),
    (True, _state, lambda old: [(old.content, old.status, old.archived)]),
    (False, lambda new: new.content, lambda old: [old.content]),
    (False, lambda new: new.token, lambda old: filter(None, tokens(old.source, old.id))),
)


def _find_held(entries: list[Incoming], held: list[Held]) -> None:
    claimed: set[str] = set()
    for verbatim, entry_key, held_keys in _RULES:
        waiting = [entry for entry in entries if entry.draft.verbatim == verbatim and not entry.held]
        by_key = defaultdict(list)
        for old in reversed(held) if waiting else ():
            for key in held_keys(old):
                by_key[key].append(old)
        for entry in waiting:
            candidates = by_key.get(entry_key(entry), [])
            while candidates and not entry.held:
                if (old := candidates.pop()).id not in claimed:
                    entry.held = old
                    claimed.add(old.id)


def _is_stump(shelf: Shelf, name: str, unfinished: set[str]) -> bool:
    """An empty file that a power cut left of an unfinished import."""
    return id_of(name) in unfinished and not (shelf.base / name).lstat().st_size


def _free_ids(shelf: Shelf, entries: list[Incoming], unfinished: set[str]) -> None:
    names = shelf.catalog.column("SELECT name FROM files")
    taken = {id_of(name) for name in names if not _is_stump(shelf, name, unfinished)}
    for entry in sorted(entries, key=lambda each: not each.draft.verbatim):
        while not entry.held and entry.record["id"] in taken and not entry.failure:
            if entry.draft.verbatim:
                name = file_name(entry.id)
                entry.failure = f"The store has a file {name} that cannot be read. `projmem check` says why."
            else:
                entry.record["id"] = f"{entry.id[:-8]}{short_hash(entry.id + entry.content)[:8]}"
        taken.add(entry.id)


def match(shelf: Shelf, entries: list[Incoming], held: list[Held], unfinished: set[str]) -> None:
    """Give each entry of one scope its twin, the memory that it duplicates, or an id that is free."""
    _find_twins(entries)
    distinct = [entry for entry in entries if not entry.twin and not entry.failure]
    _find_held(distinct, held)
    _free_ids(shelf, distinct, unfinished)

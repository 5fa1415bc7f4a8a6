"""How one memory reads in context, and what text costs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from projmem.model.fence import defused
from projmem.model.record import BODY_FIELDS, DEFAULT_TYPE, Record, changed_at, cited_paths, strings
from projmem.model.text import one_line
from projmem.workspace.entry import Entry

if TYPE_CHECKING:
    from projmem.anchors.freshness import Freshness

# Below the usual four characters a token, because ids, paths and other scripts cost more than prose.
_BYTES_PER_TOKEN = 3.5
_FIRST_FIELDS = {"solution_pattern": "Fix", "pitfalls": "Pitfall", "remembered_facts": "Fact"}
_FRESHNESS = {"moved": "code moved", "changed": "code changed since", "missing": "code missing"}
_REMINDER_WIDTH = 240
_MORE = "  (The full record has more.)"


def cost(text: str) -> float:
    """Estimated tokens of the text and its line end. Costs add up, so parts can be priced one by one."""
    return (len(text.encode()) + 1) / _BYTES_PER_TOKEN


def safe_line(text: str) -> str:
    """On one line, so that it cannot pass for another entry, and unable to close the fence."""
    return defused(one_line(text))


def _details(record: Record) -> Iterator[tuple[str, list[str]]]:
    """Each field of the body with its items, with what helps most at the moment of need first."""
    for field in dict.fromkeys([*_FIRST_FIELDS, *BODY_FIELDS]):
        if field in record:
            name = _FIRST_FIELDS.get(field) or field.replace("_", " ").capitalize()
            yield name, list(strings(record[field]))
    if commands := record.get("commands"):
        yield "Commands", commands
    if paths := cited_paths(record):
        yield "Files", [", ".join(paths)]


def _line(name: str, items: list[str]) -> str:
    return f"  {name}: {safe_line(' | '.join(items))}"


def _leading_items(name: str, items: list[str], room: float) -> list[str]:
    """The line with the first whole items that fit. It does not end in a heading or an introduction."""
    count = 0
    while count < len(items) and cost(_line(name, items[: count + 1])) <= room:
        count += 1
    while count and (items[count - 1].startswith("#") or items[count - 1].rstrip("*").endswith(":")):
        count -= 1
    return [_line(name, items[:count])] if count else []


def _best_first(entry: Entry, items: list[str]) -> list[str]:
    """A list that is cut must keep the item for which a search found it."""
    from projmem.index.passages import list_items
    from projmem.index.terms import terms
    from projmem.search.hit import Hit

    if not isinstance(entry, Hit):
        return items
    matched = set(entry.explanation.matched_terms)
    shared = {item: len(matched.intersection(terms(item))) for item in list_items(items)}
    best = max(shared, key=shared.__getitem__, default="")
    return [best, *(item for item in items if item != best)] if shared.get(best) else items


def _freshness_note(freshness: Freshness) -> str:
    if freshness.doubt == "low" and not any(each.is_guess for each in freshness.anchors):
        return "code changed, low doubt"
    return _FRESHNESS.get(freshness.state, freshness.state)


def describe(entry: Entry, freshness: Freshness, allowance: float) -> str:
    """The description, and as much of the body as fits in `allowance` tokens."""
    record = entry.memory.to_dict()
    notes = [
        entry.memory.type if entry.memory.type != DEFAULT_TYPE else "",
        entry.store if entry.store != "project" else "",
        entry.status if entry.status != "active" else "",
        (changed_at(record) or "")[:10],
        f"true until {last_day}" if (last_day := entry.memory.triple.get("valid_to")) else "",
        _freshness_note(freshness) if entry.store != "history" else "",
    ]
    lines = [safe_line(f"- [{entry.id}] ({', '.join(filter(None, notes))}) {entry.description}")]
    if freshness.source_change:
        lines.append(f"  {safe_line(str(freshness.source_change))}")
    if freshness.doubt == "high":
        lines.append(_line("In doubt", [f"{freshness.reason}. Check it against the code."]))
    if renamed := [
        f"{each.symbol} is now {each.renamed_to}" for each in freshness.anchors if each.renamed_to
    ]:
        lines.append(_line("Renamed", renamed))
    details = {_line(*field): field for field in _details(record)}
    if sum(map(cost, [*lines, *details])) <= allowance:
        return "\n".join([*lines, *details])
    for detail in details:
        if sum(map(cost, [*lines, detail, _MORE])) <= allowance:
            lines.append(detail)
    for name, items in [field for detail, field in details.items() if detail not in lines]:
        ordered = _best_first(entry, items) if name == _FIRST_FIELDS["remembered_facts"] else items
        lines += _leading_items(name, ordered, allowance - sum(map(cost, [*lines, _MORE])))
    return "\n".join([*lines, _MORE] if details else lines)


def reminder(entry: Entry) -> str:
    """A memory in one line, with its first remedy."""
    fix = next(iter(entry.memory.solution_pattern), "")
    return one_line(entry.description, _REMINDER_WIDTH) + (
        f" Fix: {one_line(fix, _REMINDER_WIDTH)}" if fix else ""
    )

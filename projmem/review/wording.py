"""A review in words, as plain text that each format then escapes in its own way."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from projmem.anchors.wording import value_text
from projmem.model.text import counted, one_line

if TYPE_CHECKING:
    from projmem.history.differences import FieldChange
    from projmem.review.affected import Affected
    from projmem.review.branch import Review

_FIELD_NAMES = {
    "remembered_facts": "facts",
    "solution_pattern": "solution",
    "scope.files": "files",
    "relationships.related": "related",
    "relationships.supersedes": "supersedes",
    "relationships.superseded_by": "superseded by",
}
_WORD_LISTS = ("labels", "tags", "scope.files")


class Item(NamedTuple):
    """`tag` is a fixed word. The other fields may contain users' text, so each format must escape them."""

    tag: str
    name: str
    text: str
    details: list[str]


def _list_lines(name: str, change: "FieldChange") -> Iterator[str]:
    before, after = change.before or [], change.after or []
    gone, new = [item for item in before if item not in after], [item for item in after if item not in before]
    if not (gone or new):
        yield f"{name}, reordered: {' → '.join(map(value_text, after))}"
    elif change.field == "anchors" and value_text(gone) == value_text(new):
        yield f"{name}, confirmed: {value_text(new)}"
    else:
        for verb, items in ((", removed", gone), (", added" if before else "", new)):
            groups = [items] if items and change.field in _WORD_LISTS else items
            yield from (f"{name}{verb}: {value_text(group)}" for group in groups)


def change_lines(changes: Iterable["FieldChange"], *, is_new: bool) -> Iterator[str]:
    for change in changes:
        name = _FIELD_NAMES.get(change.field, change.field.replace("_", " "))
        if is_new and (change.field == "description" or (change.field, change.after) == ("status", "active")):
            continue
        if all(isinstance(value, list | None) for value in (change.before, change.after)):
            yield from _list_lines(name, change)
        elif change.before is None:
            yield f"{name}: {value_text(change.after)}"
        else:
            yield f"{name}: {value_text(change.before)} → {value_text(change.after)}"


def what_happened(affected: "Affected") -> str:
    place = affected.file
    if affected.lines:
        first, last = affected.lines
        place += f":{first}" if first == last else f":{first}-{last}"
    verb = {"changed": "changed", "missing": "removed", "moved": "moved"}[affected.change]
    where = "" if place == affected.cites else f" to {place}" if verb == "moved" else f" ({place})"
    return f"It cites {affected.cites}, which the branch {verb}{where}."


def remedy(affected: "Affected") -> str:
    if affected.change == "moved" and affected.anchored:
        return "To follow it: projmem verify --fix"
    return f"Update it, or if it still holds: projmem verify --confirm {affected.id}"


def summary(review: "Review") -> str:
    actions = Counter(each.action for each in review.memories)
    severities = Counter(each.severity for each in review.problems)
    changed = ", ".join(f"{number:,} {action}" for action, number in actions.items())
    parts = [f"Memories: {changed}." if changed else "No memory changes."]
    if doubted := len({each.id for each in review.affected}):
        parts.append(f"{counted(doubted, 'memory')} may no longer hold.")
    found = ", ".join(counted(number, severity) for severity, number in severities.items())
    return " ".join([*parts, f"{found}." if found else "No problems."])


def _affected_items(review: "Review") -> Iterator[Item]:
    by_memory: dict[str, list[Affected]] = {}
    for each in review.affected:
        by_memory.setdefault(each.id, []).append(each)
    for found in by_memory.values():
        details = [*map(what_happened, found), *dict.fromkeys(map(remedy, found))]
        yield Item(found[0].change, found[0].id, found[0].description, details)


def sections(review: "Review") -> dict[str, list[Item]]:
    """What needs a decision comes first, so that a report cut to fit still holds it."""
    problems = [
        Item(
            each.severity,
            each.file.removeprefix(f"{review.folder}/"),
            ": ".join(filter(None, (each.field, each.message))),
            [each.hint] if each.hint else [],
        )
        for each in review.problems
    ]
    memories = [
        Item(
            each.action,
            each.id,
            each.description or "(unreadable)",
            list(change_lines(each.changes, is_new=each.action == "added")),
        )
        for each in review.memories
    ]
    labels = [
        Item(
            "added" if each.before is None else "deleted" if each.after is None else "edited",
            each.field,
            " → ".join(text for text in (each.before, each.after) if text),
            [],
        )
        for each in review.labels
    ]
    found = {
        "Problems": problems,
        "May no longer hold": list(_affected_items(review)),
        "Memories": memories,
        "Labels": labels,
    }
    return {title: items for title, items in found.items() if items}


def inert(text: str) -> str:
    """One printable line. A CI runner obeys `##[command]` anywhere in a line of its log."""
    return one_line(text).replace("##[", "## [")

"""The MCP reference memory server's graph: an entity is a memory, and a relation is a link."""

from collections.abc import Iterator

from projmem.model.payload import listed
from projmem.transfer.document import Document, parse_line
from projmem.transfer.draft import Draft, Dropped, Format, Item, Link, attempt, required_text
from projmem.transfer.fields import Fields
from projmem.transfer.notes import titled

_THE_USER = ("user", "default_user")


def _claims(document: Document) -> bool:
    return any(
        line.word("type") == "_aim"
        or ("name" in line and ("observations" in line or "entitytype" in line))
        or ("from" in line and "relationtype" in line)
        for line in document.first_lines
    )


def _name(document: Document, entity: str) -> str:
    return f"{document.path} {entity.casefold()}"


def _entity(document: Document, entry: Fields) -> Draft:
    name, kind = required_text(entry, "name"), entry.text("entitytype")
    observations = [
        Fields(each if isinstance(each, dict) else {"text": each})
        for each in listed(entry.get("observations"))
    ]
    facts = [text for each in observations if (text := each.text("text", "content"))]
    times = sorted(time for each in observations if (time := each.time("timestamp")))
    fields = titled(f"{name} ({kind})" if kind else name, facts) | {
        "type": "fact",
        "entities": [{"name": name, "type": kind}],
        "created_at": entry.time("createdat") or min(times, default=None),
        "updated_at": max(times, default=None),
    }
    is_personal = name.lower() in _THE_USER or kind.lower() in _THE_USER
    return Draft(
        fields, key=name, names=[_name(document, name)], private_scope="local" if is_personal else ""
    )


def _relation(entry: Fields) -> Draft:
    parts = [required_text(entry, key) for key in ("from", "relationtype", "to")]
    fields = {
        "description": " ".join(parts),
        "type": "relationship",
        "triple": dict(zip(("subject", "predicate", "object"), parts, strict=True)),
        "created_at": entry.time("createdat"),
    }
    return Draft(fields, private_scope="local" if {parts[0].lower(), parts[2].lower()} & {*_THE_USER} else "")


def _draft(document: Document, line: str) -> Draft:
    entry = parse_line(line)
    if entry.word("type") == "_aim":
        return Draft({})
    is_relation = entry.word("type") == "relation" or ("from" in entry and "name" not in entry)
    return _relation(entry) if is_relation else _entity(document, entry)


def _read(document: Document) -> Iterator[Item]:
    items = [attempt(place, _draft, document, line) for place, line in document.lines()]
    entities = {item.names[0]: item for item in reversed(items) if isinstance(item, Draft) and item.names}
    kept: list[Item] = []
    for item in items:
        if isinstance(item, Dropped) or item.names:
            kept.append(item)
        elif triple := item.fields.get("triple"):
            start, end = (entities.get(_name(document, triple[side])) for side in ("subject", "object"))
            is_personal = any(entity and entity.private_scope for entity in (start, end))
            if start and end and start is not end and not is_personal:
                start.links.append(Link("related", end.names[0], item.fields["description"]))
            else:  # no link can hold it, so it stands as a fact of its own
                item.private_scope = "local" if is_personal else item.private_scope
                kept.append(item)
    return iter(kept)


FORMAT = Format("mcp-memory", (".jsonl", ".json"), _claims, _read)

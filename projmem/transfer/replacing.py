"""What a memory becomes when its entry is imported again, and which of its text that drops."""

import re
from collections.abc import Iterable

from projmem.model.markup import without_comments
from projmem.model.patch import patched
from projmem.model.record import BODY_FIELDS, Record, body_texts, canonical
from projmem.transfer.incoming import Incoming
from projmem.transfer.origins import file_and_key
from projmem.transfer.source_text import has_same_header

# Markdown fills these, and no other part of the body unless its format names one.
_FROM_MARKDOWN = ("context", "remembered_facts")


def _replaced(entry: Incoming, before: Record) -> Record:
    """The entry's text replaces the memory's. What was added here since, such as anchors and links, stays."""
    new = canonical(entry.record)
    unchanged = {"id", "schema_version", *(() if entry.is_renamed else {"source"} & before.keys())}
    if file_and_key(new["source"]) != file_and_key(before.get("source", "")) and not entry.is_renamed:
        unchanged.add("imported_from")  # the same text in another file
    unchanged |= {key for key in ("created_at", "status") if not entry.parsed.fields.get(key)}
    if new["status"] == "superseded":
        unchanged.discard("status")
    body = {*BODY_FIELDS}
    if entry.recorded:
        body &= {*_FROM_MARKDOWN, *entry.parsed.fields}
    kept = {key: value for key, value in before.items() if key not in (*body, "tags", "type")}
    added: Record = {key: new.pop(key) for key in ("labels", "relationships") if key in new}
    merged = patched(patched(kept, {k: v for k, v in new.items() if k not in unchanged}, replace=True), added)
    if "superseded_by" in merged.get("relationships", {}) and merged["status"] in ("active", "stale"):
        merged["status"] = before["status"]
    return merged


def _left_alone(entry: Incoming, before: Record) -> Record:
    """Only what can change while the text does not: its place in the file, and what its links lead to."""
    new = canonical(entry.record)
    record = patched(before, {"relationships": new.get("relationships", {})})
    record |= {"source": new["source"], "imported_from": new["imported_from"]}
    if "superseded_by" in new.get("relationships", {}) and before["status"] != "wrong":
        record["status"] = new["status"]
    return record


def updated(entry: Incoming, before: Record) -> Record:
    if not entry.is_unchanged:
        return _replaced(entry, before)
    if has_same_header(entry.parsed.fingerprints, entry.recorded):
        return _left_alone(entry, before)
    refiled = _replaced(entry, before) | {key: before.get(key) for key in ("description", "remembered_facts")}
    return refiled | {"source": entry.record["source"], "imported_from": entry.record["imported_from"]}


def _words(text: str) -> str:
    """Without comments, which an earlier release stored."""
    return " ".join(re.findall(r"\w+", without_comments(text)))


def dropped_texts(before: Record, after: Record, unnegated: Iterable[str]) -> tuple[str, ...]:
    """The store cannot tell text that was added to it from text that the source once had, so this is both."""
    old, new = ([record["description"], *body_texts(record)] for record in (before, after))
    new += unnegated
    same, words = set(new), f" {_words(' '.join(new))} "
    heading = f"{before.get('source', '').partition('#')[2]}: "
    lost = {text: _words(text.removeprefix(heading)) for text in old if text not in same}
    return tuple(text for text, own in lost.items() if own and f" {own} " not in words)

"""Choosing memories and writing them out."""

from pathlib import Path
from typing import Any

from projmem.model.errors import InvalidInputError
from projmem.model.jsontext import parse_json, to_bytes
from projmem.model.payload import listed
from projmem.model.record import CAPTURED_TAG
from projmem.model.stored import FILE_BYTES
from projmem.model.text import counted, decode
from projmem.search.engine import Query, search
from projmem.search.filters import Filters
from projmem.search.listing import list_entries
from projmem.store.files import read_limited, write_output
from projmem.store.gate import refuse_untrusted_links
from projmem.store.locations import STORE_FOLDER
from projmem.transfer import agents_block
from projmem.transfer.document import MARKDOWN
from projmem.transfer.formats import own_export
from projmem.transfer.report import ExportReport
from projmem.workspace.entry import Entry
from projmem.workspace.workspace import Workspace


def _chosen(workspace: Workspace, query: str | None, filters: Filters) -> list[Entry]:
    if query and query.strip():
        stores = workspace.stores(listed(filters.get("scope")))
        return list(search(workspace, Query(query, filters, limit=0), stores))
    return list_entries(workspace, filters)


def _with_captured_prompts(workspace: Workspace, query: str | None, filters: Filters) -> list[Entry]:
    entries = _chosen(workspace, query, filters)
    if not filters.get("categories"):
        entries += _chosen(workspace, query, filters | {"categories": CAPTURED_TAG})
    unique = {entry.path: entry for entry in entries}
    return sorted(unique.values(), key=lambda entry: (entry.store != "project", entry.store, entry.id))


def _as_stored(entry: Entry) -> dict[str, Any]:
    """The record as its file has it, since the catalog may hold a normalised form."""
    record: dict[str, Any] = parse_json(decode(read_limited(entry.path, FILE_BYTES)))
    marks = {
        own_export.STORE_KEY: entry.store != "project" and entry.store,
        own_export.ARCHIVED_KEY: entry.archived,
    }
    return record | {key: value for key, value in marks.items() if value}


def _document(workspace: Workspace, entries: list[Entry], scopes: list[str]) -> dict[str, Any]:
    shared = workspace.labels() if "project" in scopes else {}
    private = {k: v for scope in scopes for k, v in workspace.labels(scope).items() if k not in shared}
    document: dict[str, Any] = {"format": own_export.NAME, "version": own_export.VERSION}
    for key, labels in (("labels", shared), ("private_labels", private)):
        if labels:
            document[key] = {name: {"description": text} for name, text in labels.items()}
    return document | {"memories": list(map(_as_stored, entries))}


def _write(workspace: Workspace, path: Path, data: bytes) -> None:
    target = path.resolve()
    if any(target.is_relative_to(store.base) for store in workspace.stores()):
        raise InvalidInputError(f"{path} is inside a store.", f"Export to a file outside {STORE_FOLDER}/.")
    write_output(path, data)


def export_json(workspace: Workspace, path: Path | None, query: str | None, given: Filters) -> ExportReport:
    if path and path.suffix.lower() in MARKDOWN:
        raise InvalidInputError(
            f"The export is JSON, and {path.name} is a Markdown file.",
            "Pass --format agents-md, or name a .json file.",
        )
    scopes = listed(given.get("scope")) or ["project"]
    filters = given | {"scope": scopes, "status": given.get("status") or "all", "include_expired": True}
    entries = _with_captured_prompts(workspace, query, filters)
    document = _document(workspace, entries, scopes)
    if path is None:
        return ExportReport(len(entries), "json", None, document=document)
    _write(workspace, path, to_bytes(document))
    private = sum(entry.store != "project" for entry in entries)
    if private and path.resolve().is_relative_to(workspace.locations.boundary):
        workspace.warn(f"{path.name} holds {counted(private, 'private memory')}. Keep it out of commits.")
    return ExportReport(len(entries), "json", path)


def export_block(workspace: Workspace, path: Path | None, query: str | None, given: Filters) -> ExportReport:
    if set(listed(given.get("scope"))) - {"project"}:
        raise InvalidInputError(
            "AGENTS.md is shared, so it takes no private memory.", "Export the project scope."
        )
    if path is None:
        path = workspace.root / "AGENTS.md"
        refuse_untrusted_links(path)
        if not path.resolve().is_relative_to(workspace.root):
            raise InvalidInputError(
                f"{path} is a link that leaves the project.", "Name the file to write.", code="UNSAFE_PATH"
            )
    entries = _chosen(workspace, query, given | {"scope": "project"})
    block, shown = agents_block.render(entries)
    _write(workspace, path, agents_block.with_block(path, block))
    if shown < len(entries):
        workspace.warn(f"{len(entries) - shown:,} did not fit in the block. Filters choose which go in.")
    return ExportReport(shown, "agents-md", path, omitted=len(entries) - shown)

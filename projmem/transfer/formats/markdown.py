"""Any other Markdown: one memory a file."""

from collections.abc import Iterator

from projmem.model.payload import type_name
from projmem.model.record import STATUSES, TYPES
from projmem.transfer.document import MARKDOWN, Document
from projmem.transfer.draft import Format, Item
from projmem.transfer.notes import as_one
from projmem.transfer.rules import globs


def _claims(document: Document) -> bool:
    return document.suffix in MARKDOWN


def _read(document: Document) -> Iterator[Item]:
    header = document.header
    kind, status = type_name(header.word("type")), header.word("status")
    fields = {
        "type": kind if kind in TYPES else None,
        "status": status if status in STATUSES else None,
        "scope": {"files": globs(document, "globs") + globs(document, "files")},
    }
    return as_one(document, fields, "local" if kind == "user" else "")


FORMAT = Format("markdown", MARKDOWN, _claims, _read)

"""Cursor's `.mdc` rules, and the older `.cursorrules`."""

from collections.abc import Iterator

from projmem.transfer.document import Document
from projmem.transfer.draft import Format, Item
from projmem.transfer.notes import as_one, by_section
from projmem.transfer.rules import globs, private_scope, rule_fields

OLD_NAME = ".cursorrules"


def _claims(document: Document) -> bool:
    return document.suffix == ".mdc" or document.name == OLD_NAME


def _read(document: Document) -> Iterator[Item]:
    fields = rule_fields(globs(document, "globs"), always=document.header.flag("alwaysapply"))
    if document.name == OLD_NAME:
        return by_section(document, document.body, fields)
    return as_one(document, fields, private_scope(document))


FORMAT = Format("cursor", (".mdc", ".md"), _claims, _read)

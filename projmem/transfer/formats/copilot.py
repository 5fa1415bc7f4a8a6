"""GitHub Copilot's `*.instructions.md` and `copilot-instructions.md`."""

from collections.abc import Iterator

from projmem.transfer.document import MARKDOWN, Document
from projmem.transfer.draft import Format, Item
from projmem.transfer.notes import as_one, by_section
from projmem.transfer.rules import globs, rule_fields

_GENERAL = "copilot-instructions.md"


def _claims(document: Document) -> bool:
    if document.name == _GENERAL or document.name.endswith(".instructions.md"):
        return True
    return document.suffix in MARKDOWN and "applyto" in document.header


def _read(document: Document) -> Iterator[Item]:
    patterns = globs(document, "applyto")
    fields = rule_fields(patterns, always="**" in patterns)
    return (
        by_section(document, document.body, fields) if document.name == _GENERAL else as_one(document, fields)
    )


FORMAT = Format("copilot", MARKDOWN, _claims, _read)

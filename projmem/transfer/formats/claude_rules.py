"""Claude Code's `.claude/rules/`."""

from collections.abc import Iterator

from projmem.transfer.document import MARKDOWN, Document
from projmem.transfer.draft import Format, Item
from projmem.transfer.notes import as_one
from projmem.transfer.rules import globs, private_scope, rule_fields


def _claims(document: Document) -> bool:
    return document.suffix in MARKDOWN and (
        document.is_under(".claude", "rules") or "paths" in document.header
    )


def _read(document: Document) -> Iterator[Item]:
    patterns = globs(document, "paths")
    return as_one(document, rule_fields(patterns, always=not patterns), private_scope(document))


FORMAT = Format("claude-rules", MARKDOWN, _claims, _read)

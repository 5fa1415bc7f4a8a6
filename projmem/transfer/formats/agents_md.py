"""AGENTS.md and CLAUDE.md, one memory a section."""

import re
from collections.abc import Iterator

from projmem.transfer.document import MARKDOWN, Document
from projmem.transfer.draft import Dropped, Format, Item
from projmem.transfer.notes import by_section, without_title
from projmem.transfer.rules import private_scope

_NAME = re.compile(r"(?:agents|claude|gemini)(?:\.local|\.override)?\.md")
_INCLUDE = re.compile(r"^@?(?:\./)?(?:agents|claude)\.md[ \t]*$", re.IGNORECASE | re.MULTILINE)
_POINTER = re.compile(
    r"(?:please )?(?:see|read|follow|refer to) [^\n.]{0,60}(?:\./)?(?:agents|claude)\.md"
    r"(?:[^\n.]|\.md|\./){0,120}\.?",
    re.IGNORECASE,
)


def _claims(document: Document) -> bool:
    return _NAME.fullmatch(document.name) is not None


def _read(document: Document) -> Iterator[Item]:
    body = _INCLUDE.sub("", document.body)
    rest = without_title(body)[1].strip()
    if _POINTER.fullmatch(rest) or (not rest and body != document.body):
        return iter([Dropped(document.shown, "It only points to another file.", failed=False)])
    folder = document.path.parent
    # One in a subfolder of this project is about that subfolder.
    is_nested = document.root in folder.parents and not folder.name.startswith(".")
    fields = {"scope": {"files": [folder.relative_to(document.root).as_posix()]}} if is_nested else {}
    return by_section(document, body, fields, private_scope(document))


FORMAT = Format("agents-md", MARKDOWN, _claims, _read)

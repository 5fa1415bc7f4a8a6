"""What the agents' rule files share: globs, and the kind of memory that a rule is."""

import re
from pathlib import Path

from projmem.model.record import Record
from projmem.transfer.document import Document

_ALWAYS_IMPORTANCE = 7
_EVERY_FILE = ("*", "**", "**/*", "**/**", "**/*.*")
_GLOB = re.compile(r"(?:\{[^{}]*+\}|[^,])++")


def globs(document: Document, key: str) -> list[str]:
    """From a list, or from text with commas, where a comma within braces is part of its glob."""
    found = []
    for text in document.header.texts(key):
        if text.startswith("[") and text.endswith("]"):
            text = text[1:-1]
        found += [glob.strip().strip("\"'").removeprefix("/") for glob in _GLOB.findall(text)]
    return [glob for glob in found if glob]


def rule_fields(patterns: list[str], *, always: bool) -> Record:
    # A rule for every file says nothing about any one, so it must not rise with each file that is opened.
    broad = [glob for glob in patterns if glob in _EVERY_FILE or glob.startswith("!")]
    return {
        "type": "preference",
        "labels": ["kind:convention"],
        "importance": _ALWAYS_IMPORTANCE if always else None,
        "scope": {"files": [glob for glob in patterns if glob not in broad], "applies_to": broad},
    }


def private_scope(document: Document) -> str:
    """Rules in the agent's folder in the user's home, or in a `.local` file, are that user's own."""
    if any(document.path.is_relative_to(Path.home() / name) for name in (".claude", ".codex", ".cursor")):
        return "global"
    return "local" if document.name.endswith((".local.md", ".local.mdc", ".override.md")) else ""

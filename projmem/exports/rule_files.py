"""Each client's path-scoped rule files: where they go, and how they name their paths."""

import hashlib
import json
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from projmem.model.paths import is_glob, tidy_path
from projmem.model.record import cited_paths
from projmem.workspace.entry import Entry

PREFIX = "projmem-"
# The globs of the file that keeps an export's recipe while it has no memory. No client finds such a path.
NO_PATHS = ("no-memory-names-a-file",)
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_ALTERNATIVES = 64


class RuleFormat(NamedTuple):
    folder: str
    suffix: str
    fields: Callable[[tuple[str, ...]], str]

    def header(self, globs: tuple[str, ...]) -> bytes:
        return f"---\n{self.fields(globs)}\n---\n".encode()

    def file_name(self, globs: tuple[str, ...]) -> str:
        """The name depends only on the paths, so a file's front matter never needs to change."""
        words = "-".join(re.findall("[a-z0-9]+", globs[0].lower()))[-40:].strip("-") or "files"
        digest = hashlib.sha256("\n".join(globs).encode()).hexdigest()[:8]
        return f"{self.folder}/{PREFIX}{words}-{digest}{self.suffix}"

    def is_own_name(self, name: str) -> bool:
        own = rf"{re.escape(self.folder)}/{PREFIX}[a-z0-9-]+-[0-9a-f]{{8}}{re.escape(self.suffix)}"
        return re.fullmatch(own, name) is not None


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


RULE_FORMATS = {
    "claude-rules": RuleFormat(
        ".claude/rules", ".md", lambda globs: "paths:" + "".join(f"\n  - {_quoted(each)}" for each in globs)
    ),
    # Cursor reads this line as plain text, so quotes would become part of the glob.
    "cursor": RuleFormat(
        ".cursor/rules", ".mdc", lambda globs: f"globs: {','.join(globs)}\nalwaysApply: false"
    ),
    "copilot": RuleFormat(
        ".github/instructions", ".instructions.md", lambda globs: f"applyTo: {_quoted(','.join(globs))}"
    ),
}


def _without_braces(glob: str) -> list[str]:
    """Two clients separate globs with commas, so `{a,b}` is written out."""
    done: list[str] = []
    waiting = [glob]
    while waiting and len(done) < _MOST_ALTERNATIVES:
        each = waiting.pop()
        if found := _BRACES.search(each):
            waiting += (each[: found.start()] + word + each[found.end() :] for word in found[1].split(","))
        else:
            done.append(each)
    return done


def _globs(cited: str, *, is_file: bool) -> Iterator[str]:
    """A character that a client could read as syntax becomes `?`, which matches it."""
    path = tidy_path(cited)
    if path.startswith("/") or ".." in path.split("/"):
        return  # a client matches only paths below the rule's project
    if not is_file and is_glob(path):
        yield from (re.sub(r"[\s,\"'#:\x00-\x1f]|^!", "?", each) for each in _without_braces(path))
    elif path in ("", "."):
        yield "**"
    else:
        glob = re.sub(r"[\s,\"'#:\x00-\x1f\[\]{}()*]|^!", "?", path)
        yield glob
        if not is_file and not posixpath.splitext(path)[1]:
            yield f"{glob}/**"


def by_paths(entries: list[Entry], rules: RuleFormat) -> dict[tuple[str, ...], list[Entry]]:
    """The memories that name files, grouped by their globs.

    One that was imported from this client's rules is left out, because the client reads the original.
    """
    groups: dict[tuple[str, ...], list[Entry]] = {}
    for entry in entries:
        anchored = {anchor["path"] for anchor in entry.memory.anchors}
        cited = cited_paths(entry.memory.to_dict())
        globs = {glob for path in cited for glob in _globs(path, is_file=path in anchored)}
        if globs and not entry.memory.source.partition(":")[2].startswith(f"{rules.folder}/"):
            groups.setdefault(tuple(sorted(globs)), []).append(entry)
    return groups

"""The edit in which cited code stopped being what it was, where git still has it."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import unified_diff
from typing import NamedTuple

from projmem.anchors.anchor import Anchor, Lines, source_text
from projmem.anchors.files import WorkFiles
from projmem.anchors.locate import locate
from projmem.git.objects import read_blobs
from projmem.git.renames import Edit, edits_of
from projmem.git.repo import GitError, Repo

_MOST_DIFF_LINES = 80


class Departure(NamedTuple):
    """The edit, and the cited lines as they were just before it."""

    edit: Edit
    lines: list[str]


def _cut(data: bytes, lines: Lines) -> list[str]:
    return source_text(data).split("\n")[lines[0] - 1 : lines[1]]


def _edits(files: WorkFiles, repo: Repo, path: str, depth: int) -> Iterator[Edit]:
    status = files.status
    touched = [*status.modified, *status.deleted, *(old for old, _ in status.renamed)]
    if path in touched:
        yield Edit(None, {name: f"HEAD:{name}" for name in touched} | dict.fromkeys(status.added))
    yield from edits_of(repo, path, depth)


def departure(files: WorkFiles, anchor: Anchor, path: str, depth: int) -> Departure | None:
    """Looks at the uncommitted edit of the path, then at its last `depth` commits."""
    if files.repo and files.head:
        with suppress(GitError):
            for edit in _edits(files, files.repo, files.to_git(path), depth):
                name = edit.before.get(files.to_git(path))
                data = read_blobs(files.repo, [name]).get(name) if name else None
                if data is not None and (found := locate(anchor, path, data)) and found.same:
                    return Departure(edit, _cut(data, found.lines))
    return None


def arrivals(files: WorkFiles, anchor: Anchor, edit: Edit, most: int) -> Iterator[str]:
    """The files that gained the code in this edit. An older copy elsewhere is not a move."""
    for path, name in list(edit.before.items())[:most]:
        if files.repo and files.holds(anchor, files.from_git(path)):
            old = read_blobs(files.repo, [name]).get(name, b"") if name else b""
            if not ((found := locate(anchor, path, old)) and found.same):
                yield files.from_git(path)


def difference(files: WorkFiles, before: Departure, path: str, lines: Lines | None) -> str:
    """A unified diff from the cited code to what stands in its place, without headers."""
    now = _cut(files.read(path) or b"", lines) if lines else []
    shown = list(unified_diff(before.lines, now, lineterm=""))[3:]
    more = len(shown) - _MOST_DIFF_LINES
    return "\n".join([*shown[:_MOST_DIFF_LINES], *([f"({more} more lines)"] if more > 0 else [])])

"""Memories that a branch's changes to the code may have made untrue."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from projmem.anchors.anchor import Anchor, Lines, cite, source_text
from projmem.anchors.doubt import HIGH, LOW, are_few, judge
from projmem.anchors.locate import Located, is_distinctive, locate
from projmem.anchors.past import Code
from projmem.anchors.terms import text_of
from projmem.git.changes import FileChange, Hunk, hunks
from projmem.git.objects import read_blobs
from projmem.git.repo import Repo
from projmem.model.inferred import authored, inferred_items, is_inferred
from projmem.model.path_set import PathSet
from projmem.model.paths import tidy_path
from projmem.model.record import Record, cited_paths, subject_files
from projmem.model.secrets import redact

_MOST_FILES_A_PATTERN = 5
# Files that a memory's earlier patterns have reported are skipped, up to this many.
_MOST_SKIPPED = 200
_MOST_DESTINATIONS = 200
_LARGEST_COMPARED = 512 * 1024


@dataclass(frozen=True)
class Affected:
    """`change` is `changed`, `missing` or `moved`. `lines` are the changed lines of the cited code.

    `file` counts from the repository's top, and is where the code is on the branch. Changed and missing code
    has a `doubt`, which is `high` if the branch touches what the memory says, and a `reason` for it.
    """

    id: str
    description: str
    cites: str
    change: str
    file: str
    lines: Lines | None = None
    anchored: bool = False
    inferred: bool = False
    doubt: str | None = None
    reason: str | None = None


def _overlap(spans: Iterable[Lines], lines: Lines) -> Lines | None:
    inside = [(max(first, lines[0]), min(last, lines[1])) for first, last in spans]
    inside = [(first, last) for first, last in inside if first <= last]
    return (inside[0][0], inside[-1][1]) if inside else None


class CodeChanges:
    """The files that a branch changed, by the path that a memory in `root` would cite."""

    def __init__(self, repo: Repo, root: str, changes: Sequence[FileChange]) -> None:
        self._repo = repo
        self._data: dict[str, bytes] = {}
        # A new file cannot make a memory untrue, and neither can a change of mode.
        self._by_path = {
            posixpath.relpath(f"/{change.old_path}", f"/{root}"): change
            for change in changes
            if change.status != "A"
            and (change.status != "M" or change.blob is None or change.blob != change.old_blob)
        }
        self._paths = PathSet(self._by_path)
        self._first_covered = cache(self._find_first_covered)
        self._hunks = cache(self._find_hunks)
        self._by_suffix: dict[str, list[FileChange]] = {}
        for change in changes:
            self._by_suffix.setdefault(posixpath.splitext(change.path)[1], []).append(change)

    def _find_first_covered(self, pattern: str, count: int) -> list[str]:
        return list(islice(self._paths.covered_by(pattern), count))

    def _unreported(self, pattern: str, reported: set[str]) -> list[str]:
        covered = self._first_covered(pattern, _MOST_FILES_A_PATTERN + min(len(reported), _MOST_SKIPPED))
        return [path for path in covered if path not in reported][:_MOST_FILES_A_PATTERN]

    def _find_hunks(self, change: FileChange) -> list[Hunk]:
        return hunks(self._repo, change.old_blob, change.blob) if change.old_blob and change.blob else []

    def _fetch(self, blobs: Iterable[str | None]) -> None:
        self._data |= read_blobs(self._repo, [blob for blob in blobs if blob and blob not in self._data])

    def _locate(self, anchor: Anchor, path: str, blob: str | None) -> Located | None:
        self._fetch([blob])
        return locate(anchor, path, self._data[blob]) if blob in self._data else None

    def _destination(self, anchor: Anchor, source: FileChange) -> tuple[str, Lines] | None:
        """Another file that the branch put the same code into."""
        alike = self._by_suffix[posixpath.splitext(source.path)[1]] if is_distinctive(anchor) else []
        others = list(islice((each for each in alike if each is not source), _MOST_DESTINATIONS))
        self._fetch(other.blob for other in others)
        for other in others:
            if (found := self._locate(anchor, other.path, other.blob)) and found.same:
                before = self._locate(anchor, other.old_path, other.old_blob)
                if not (before and before.same):
                    return other.path, found.lines
        return None

    def _text(self, blob: str | None) -> str:
        self._fetch([blob])
        return source_text(self._data.get(blob or "", b""))

    def _renamed(self, anchor: Anchor, change: FileChange) -> Lines | None:
        """The lines of a symbol that the branch gave a new name."""
        from projmem.anchors.new_names import lookalike

        found = lookalike(anchor, change.path, self._text(change.blob)) if "symbol" in anchor else None
        if not found or self._locate(anchor | {"symbol": found[0]}, change.old_path, change.old_blob):
            return None
        return found[2].lines

    def _code(self, anchor: Anchor | None, path: str, blob: str | None) -> str:
        if anchor is None:
            return self._text(blob)[:_LARGEST_COMPARED]
        found = self._locate(anchor, path, blob)
        return Code(self._text(blob), found.lines if found else None).text

    def _doubted(self, record: Record, found: Affected, anchor: Anchor | None, path: str) -> Affected:
        """Only the branch's own change is judged. `path` is the file as the memory would cite it."""
        change, name = self._by_path[path], (anchor or {}).get("symbol", path)
        if found.change == "changed":
            old = self._code(anchor, change.old_path, change.old_blob)
            doubt, reason, _ = judge(
                text_of(record), path, name, old, self._code(anchor, change.path, change.blob)
            )
            return replace(found, doubt=doubt, reason=redact(reason))
        if found.change == "moved":
            return found
        listed = set(map(tidy_path, cited_paths(record)))
        gone = sum(each in self._by_path and self._by_path[each].status == "D" for each in listed)
        is_named = path in listed or path.rpartition("/")[2] in text_of(record)
        is_minor = anchor is None and (not is_named or (path in listed and are_few(gone, len(listed))))
        return replace(found, doubt=LOW if is_minor else HIGH, reason=f"`{name}` is gone")

    def _fate(self, anchor: Anchor, change: FileChange) -> tuple[str, str, Lines | None] | None:
        """What the branch did to the cited code, and where. None if it only edited around it."""
        after = self._locate(anchor, change.path, change.blob)
        if after and after.same:
            return ("moved", change.path, after.lines) if change.status == "R" else None
        before = self._locate(anchor, change.old_path, change.old_blob)
        if before is None:
            return None
        edits = self._hunks(change)
        if after and not before.same and not _overlap((edit.old for edit in edits), before.lines):
            return None  # it had drifted before this branch
        if moved := self._destination(anchor, change):
            return "moved", *moved
        if after:
            return "changed", change.path, _overlap((edit.new for edit in edits), after.lines) or after.lines
        if renamed := self._renamed(anchor, change):
            return "moved", change.path, renamed
        gaps = [edit.new for edit in edits if _overlap([edit.old], before.lines)]
        return "missing", change.path, gaps[0] if gaps else None

    def affecting(self, record: Record, *, is_rechecked: bool) -> Iterator[Affected]:
        """A file with an anchor is judged by the anchor alone. `is_rechecked` leaves out all other files.

        An inferred file only counts when it is deleted, since most edits of it leave the lesson true.
        """
        memory_id, description = record["id"], redact(record["description"])
        for anchor in record.get("anchors", ()):
            change = self._by_path.get(tidy_path(anchor["path"]))
            if change and (fate := self._fate(anchor, change)):
                cited = cite(anchor["path"], anchor.get("symbol"), anchor.get("lines"))
                inferred = is_inferred(record, "anchors", anchor)
                found = Affected(memory_id, description, cited, *fate, anchored=True, inferred=inferred)
                yield self._doubted(record, found, anchor, tidy_path(anchor["path"]))
        anchored = {tidy_path(anchor["path"]) for anchor in record.get("anchors", ())}
        for path in () if is_rechecked else inferred_items(record, "files"):
            if path not in anchored and (change := self._by_path.get(path)) and change.status == "D":
                found = Affected(memory_id, description, path, "missing", change.path, inferred=True)
                yield self._doubted(record, found, None, path)
        own = authored(record)
        reported = {tidy_path(anchor["path"]) for anchor in own.get("anchors", ())}
        for pattern in () if is_rechecked else subject_files(own):
            for path in self._unreported(pattern, reported):
                reported.add(path)
                change = self._by_path[path]
                is_same = change.status == "R" and change.blob == change.old_blob
                kind = "missing" if change.status == "D" else "moved" if is_same else "changed"
                found = Affected(memory_id, description, pattern, kind, change.path)
                yield self._doubted(record, found, None, path)

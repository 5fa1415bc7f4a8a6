"""Whether the text that a memory was imported from still reads the same."""

import hashlib
import shlex
from dataclasses import dataclass

from projmem.anchors.anchor import source_text
from projmem.anchors.files import WorkFiles
from projmem.anchors.ignored import IgnoredFiles
from projmem.model.record import Record
from projmem.workspace.entry import Entry


@dataclass(frozen=True)
class SourceChange:
    """`change` is `changed`, or `removed` if the file no longer has the section. `remedy` is a command."""

    path: str
    change: str
    remedy: str

    def __str__(self) -> str:
        what = "changed in" if self.change == "changed" else "was removed from"
        return f"Its text {what} {self.path} after the import: {self.remedy}"


def _place(fingerprint: str) -> str:
    return fingerprint.partition(".")[0]


def _text(fingerprint: str) -> str:
    return fingerprint.partition(".")[2]


class ImportedFiles:
    """Serves one operation. A deleted file flags nothing, since the memory is then the only copy."""

    def __init__(self, files: WorkFiles, ignored: IgnoredFiles) -> None:
        self._files = files
        self._ignored = ignored
        self._known: dict[str, list[str]] = {}

    def _fingerprints(self, path: str) -> list[str]:
        def work_out(data: bytes) -> list[str]:
            from projmem.model.section_fingerprints import fingerprints_of

            return fingerprints_of(source_text(data)).all()

        if path not in self._known:
            self._known[path] = []
            if (data := self._files.read(path)) is not None:
                key = f"sections1:{hashlib.sha256(data).hexdigest()[:24]}"
                self._known[path] = self._files.workspace.memo.remember(key, lambda: work_out(data))
        return self._known[path]

    def _compared(self, entry: Entry) -> tuple[str, list[str], list[str]]:
        """The file, its fingerprints now, and those of the memory's that it no longer has."""
        origin = entry.memory.to_dict().get("imported_from")
        if not origin or (entry.store == "project" and origin["path"] in self._ignored):
            return "", [], []
        now = self._fingerprints(origin["path"])
        methods, texts = tuple(each.partition(":")[0] + ":" for each in now[:1]), set(map(_text, now))
        lost = [
            each for each in origin["fingerprints"] if each.startswith(methods) and _text(each) not in texts
        ]
        return origin["path"], now, lost

    def change(self, entry: Entry) -> SourceChange | None:
        path, now, lost = self._compared(entry)
        if not lost:
            return None
        if _place(entry.memory.to_dict()["imported_from"]["fingerprints"][0]) not in map(_place, now):
            return SourceChange(path, "removed", f"projmem forget {entry.id}")
        name = shlex.quote(f"./{path}" if path.startswith("-") else path)
        scope = "" if entry.store == "project" else f" --scope {entry.store}"
        return SourceChange(path, "changed", f"projmem import {name} --update-existing{scope}")

    def confirmed(self, entry: Entry) -> Record:
        """The field's new value when someone says that the memory holds for the file as it is now."""
        path, now, lost = self._compared(entry)
        if not lost:
            return {}
        places = set(map(_place, entry.memory.to_dict()["imported_from"]["fingerprints"]))
        kept = [each for each in now if _place(each) in places]
        return {"imported_from": {"path": path, "fingerprints": kept} if kept else None}

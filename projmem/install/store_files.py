"""The files that make a folder a store."""

from pathlib import Path

from projmem.index import index_file
from projmem.model.text import decode
from projmem.store.files import write_atomically
from projmem.store.registry import LABELS_FILE, parse_registry, write_registry
from projmem.workspace.workspace import Workspace

_README = """\
# Project memory

Lessons about this project, one JSON file each, managed by the `projmem` command.

Without projmem: scan `INDEX.json` for a description or trigger that fits the task, then read
`active/<id>.json`. Skip a memory whose own file says `superseded` or `wrong`. Where a memory
and the code disagree, the code is right.

After cloning, run `projmem init` once to install the git hooks.
"""
_ATTRIBUTES = (
    "*.json text=auto eol=lf",
    "INDEX.json merge=union linguist-generated",
    "active/*.json merge=projmem",
    "archive/*.json merge=projmem",
    "labels.json merge=projmem",
)
_IGNORED = (".cache/", ".*.tmp")


def _with_lines(path: Path, wanted: tuple[str, ...], unwanted: tuple[str, ...] = ()) -> bool:
    lines = decode(path.read_bytes()).splitlines() if path.exists() else []
    updated = [line for line in lines if line not in unwanted] + [
        line for line in wanted if line not in lines
    ]
    if updated != lines:
        write_atomically(path, "\n".join([*updated, ""]).encode())
    return updated != lines


def create_missing(workspace: Workspace) -> list[Path]:
    """Write what the project's store lacks and leave the rest alone. Returns the files written."""
    shelf = workspace.shelf("project")
    store = shelf.store
    written = []
    with shelf.writing():
        contents = {"active/.gitkeep": b"", "README.md": _README.encode()}
        if not (store.folder / index_file.INDEX_FILE).exists():
            contents[index_file.INDEX_FILE] = shelf.index_content()
        for name, data in contents.items():
            if not (store.folder / name).exists():
                write_atomically(store.folder / name, data)
                written.append(name)
        if not (store.folder / LABELS_FILE).exists():
            write_registry(store, parse_registry(None, LABELS_FILE))
            written.append(LABELS_FILE)
        if _with_lines(store.folder / ".gitattributes", _ATTRIBUTES):
            written.append(".gitattributes")
        index = (f"/{index_file.INDEX_FILE}",)
        commits_index = workspace.settings.get("index", "commit", True)
        if _with_lines(
            store.folder / ".gitignore", *((_IGNORED, index) if commits_index else (_IGNORED + index,))
        ):
            written.append(".gitignore")
    return [store.folder / name for name in written]

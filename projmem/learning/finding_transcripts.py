"""Where Claude Code and Codex keep their transcripts, and which are this project's."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from projmem.conversations.transcript_files import TranscriptReader, read_lines
from projmem.model import dates
from projmem.model.errors import NotFoundError
from projmem.workspace.workspace import Workspace

_LINES_TO_RECOGNIZE = 200


class Transcript(NamedTuple):
    """`base` is the repository's top as the conversation names it."""

    started: float
    path: Path
    base: str


def seconds_of(timestamp: str | None, otherwise: float) -> float:
    try:
        return dates.epoch(timestamp) if timestamp else otherwise
    except (ValueError, OverflowError):
        return otherwise


def _project_folders(workspace: Workspace) -> dict[Path, Path]:
    """The project's folder in each worktree of the repository, with that worktree's top."""
    if not (repo := workspace.repo):
        return {workspace.root: workspace.root}
    pointers = (repo.common_dir / "worktrees").glob("*/gitdir")
    tops = [Path(os.fsdecode(pointer.read_bytes()).strip()).parent for pointer in pointers]
    tops += [repo.top, *([repo.common_dir.parent] if repo.common_dir.name == ".git" else [])]
    tops.sort(key=lambda top: -len(top.parts))  # a worktree may lie inside another
    return {top / repo.relative(workspace.root): top for top in tops}


def _default_files(folders: Iterable[Path]) -> Iterator[Path]:
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"
    for folder in folders:
        # Claude Code names a folder after the path that it was started in, which may be a subfolder.
        yield from claude.glob(re.sub("[^A-Za-z0-9]", "-", str(folder))[:200] + "*/**/*.jsonl")
    codex = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    for name in ("sessions", "archived_sessions"):
        yield from (codex / name).rglob("*.jsonl*")


def _files_under(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.exists():
            raise NotFoundError(f"{path} does not exist.", "Name a transcript, or a folder that holds some.")
        yield from path.rglob("*.jsonl*") if path.is_dir() else [path]


def _recognised(path: Path, folders: Mapping[Path, Path], *, any_project: bool) -> Transcript | None:
    reader = TranscriptReader()
    lines = islice(read_lines(path), _LINES_TO_RECOGNIZE)
    if first := next((step for line, _ in lines for step in reader.read(line)), None):
        cwd = first.cwd or ""
        own = next((str(top) for folder, top in folders.items() if Path(cwd).is_relative_to(folder)), None)
        if own or any_project:
            return Transcript(seconds_of(first.timestamp, path.stat().st_mtime), path, own or cwd)
    return None


def transcripts(workspace: Workspace, paths: Sequence[Path]) -> tuple[list[Transcript], int]:
    """Oldest first, and the number of other files. With no paths, this project's in the clients' folders."""
    folders = _project_folders(workspace)
    files = [
        file for file in set(_files_under(paths) if paths else _default_files(folders)) if file.is_file()
    ]
    if compressed := sum(file.suffix == ".zst" for file in files):
        workspace.warn(
            f"{compressed:,} compressed transcripts were skipped. Unpack them with `zstd -d` first."
        )
    found = []
    for file in (file for file in files if file.suffix != ".zst"):
        try:
            found.append(_recognised(file, folders, any_project=bool(paths)))
        except OSError as error:
            workspace.warn(f"Skipped {file}: {error.strerror}.")
    return sorted(filter(None, found)), found.count(None) if paths else 0

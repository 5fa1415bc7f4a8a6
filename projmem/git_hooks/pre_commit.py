"""The pre-commit hook. It checks only staged content, and writes only INDEX.json and the exports."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from projmem.git import staging
from projmem.git.objects import blob_id
from projmem.git.repo import Repo
from projmem.git_hooks.exports import refresh_exports
from projmem.git_hooks.staged_index import staged_index
from projmem.git_hooks.staged_links import staged_link_problems
from projmem.history.snapshot import Snapshot, staged_snapshot
from projmem.index.index_file import INDEX_FILE, difference
from projmem.model.errors import ProjmemError
from projmem.model.results import Problem
from projmem.store.files import write_atomically
from projmem.store.locations import STORE_FOLDER
from projmem.store.registry import LABELS_FILE
from projmem.store.store import is_memory_name
from projmem.validation.files import memory_problems
from projmem.validation.snapshots import checked_labels, commits_index, index_of
from projmem.workspace.workspace import Workspace


class Changes(NamedTuple):
    """Changed files in one store. `merged` has those that a merge takes unchanged from the other branch."""

    own: set[str]
    merged: set[str]


def by_store(paths: Iterable[str]) -> dict[str, set[str]]:
    """Group paths by their store's folder, and make each relative to that folder."""
    found: dict[str, set[str]] = {}
    for path in paths:
        above, marker, name = f"/{path}".rpartition(f"/{STORE_FOLDER}/")
        if marker:
            found.setdefault(f"{above}/{STORE_FOLDER}"[1:], set()).add(name)
    return found


def _problems(snapshot: Snapshot, changes: Changes, folder: Path) -> Iterator[Problem]:
    """Only a problem in a memory that this commit itself changes is an error."""
    labels, problems = checked_labels(snapshot)
    yield from (replace(problem, severity="warning") for problem in problems)
    changed = changes.own | changes.merged
    names = sorted(filter(is_memory_name, changed))
    # If the registry changed, read every memory: any of them may use a removed label.
    read = snapshot.memory_names() if LABELS_FILE in changed else names
    for name, parsed in snapshot.parsed(read).items():
        for problem in memory_problems(name, parsed, labels, snapshot.reader.root):
            if problem.code == "UNKNOWN_LABEL":
                severity = problem.severity if name in changes.own else "warning"
                yield replace(problem, severity=severity, hint=f"{problem.hint} Then stage {LABELS_FILE}.")
            elif name in changes.own:
                yield problem
    yield from staged_link_problems(snapshot, names, folder)


def _update_index(
    workspace: Workspace, snapshot: Snapshot, changed: set[str], *, write: bool
) -> Iterator[Problem]:
    wanted = staged_index(workspace, snapshot, changed) if write else index_of(workspace, snapshot)
    if (staged := snapshot.files.get(INDEX_FILE)) and staged.id == blob_id(wanted, like=staged.id):
        return
    # The pre-commit framework stashes unstaged edits, and loses them if a hook stages the same file.
    stages = write and not os.environ.get("PRE_COMMIT")
    how = None if stages else difference(snapshot.data(INDEX_FILE), wanted)
    if stages or (write and how):
        write_atomically(workspace.locations.project / INDEX_FILE, wanted, sync=False)
    if stages:
        staging.stage_for_commit(snapshot.reader.repo, snapshot.path(INDEX_FILE))
    elif how:
        hint = "It has been rewritten; stage it." if write else "Run `projmem index` and stage it."
        yield Problem("warning", "INDEX_OUTDATED", f"It {how}.", hint, INDEX_FILE)


def changes_to_check(repo: Repo, also: Iterable[str]) -> dict[str, Changes]:
    """The staged changes and the paths in `also`, grouped by their store's folder."""
    paths = own = staging.staged_paths(repo, STORE_FOLDER)
    if (repo.git_dir / "MERGE_HEAD").exists():
        own = paths & staging.staged_paths(repo, STORE_FOLDER, "MERGE_HEAD")
    written, merged = by_store([*own, *also]), by_store(paths - own)
    return {key: Changes(written.get(key, set()), merged.get(key, set())) for key in written | merged}


def check_staged(
    workspace: Workspace, repo: Repo, folder: str, changed: Changes, *, write: bool
) -> list[Problem]:
    """Errors block the commit. A failure to update the index is only a warning."""
    snapshot = staged_snapshot(repo, folder)
    problems = list(_problems(snapshot, changed, workspace.locations.project))
    try:
        if not any(each.severity == "error" for each in problems) and commits_index(workspace, snapshot):
            problems += _update_index(workspace, snapshot, changed.own | changed.merged, write=write)
    except ProjmemError as error:
        problems.append(Problem("warning", error.code, error.message, error.hint, INDEX_FILE))
    problems = [replace(problem, file=snapshot.path(problem.file)) for problem in problems]
    if snapshot.files and not any(each.severity == "error" for each in problems):
        problems += refresh_exports(workspace, snapshot, write=write)
    return problems

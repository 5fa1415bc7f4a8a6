"""Keeping exported blocks and rule files in step with the memories of a commit."""

import os
from contextlib import ExitStack
from functools import cache, partial

from projmem.exports import finding, updates
from projmem.exports.choosing import memories_in
from projmem.exports.updates import Update
from projmem.git import exported
from projmem.git.repo import Repo
from projmem.history.snapshot import Snapshot
from projmem.model.errors import ProjmemError, from_os_error
from projmem.model.results import Problem
from projmem.workspace.collection import Collection
from projmem.workspace.workspace import Workspace

_BY_HAND = "Run `projmem export --refresh` and stage it."


def _if_it_fits(update: Update, content: bytes | None) -> bytes | None:
    return update.applied(content) if update.fits(content) else content


def _refresh(repo: Repo, update: Update, *, write: bool) -> Problem | None:
    """The staged file and the work tree's are edited separately, so unstaged edits stay as they are."""
    if not write or not finding.is_plain(repo.top, update.file):
        return update.problem(_BY_HAND)
    fits = update.fits(finding.read_plain(repo.top, update.file))
    if fits:
        updates.write(repo.top, update)
    # The pre-commit framework stashes unstaged edits, and loses them if a hook stages the same file.
    if os.environ.get("PRE_COMMIT"):
        return update.problem("It has been rewritten; stage it." if fits else _BY_HAND)
    exported.edit_staged(repo, update.file, partial(_if_it_fits, update))
    return None


def refresh_exports(workspace: Workspace, snapshot: Snapshot, *, write: bool) -> list[Problem]:
    """Returns only warnings, so an export never blocks a commit."""
    repo = snapshot.reader.repo
    with ExitStack() as stack:

        @cache
        def memories() -> Collection:
            if exported.is_all_staged(repo, snapshot.reader.folder):
                return workspace.store("project")  # its catalog is cached
            return stack.enter_context(memories_in(workspace, snapshot))

        needed, problems = updates.outdated(workspace, memories, finding.in_git(workspace, repo, None))
    for update in needed:
        try:
            problems += filter(None, [_refresh(repo, update, write=write)])
        except (ProjmemError, OSError) as error:
            cause = from_os_error(error) if isinstance(error, OSError) else error
            problems.append(update.problem(f"{cause.message} {_BY_HAND}"))
    return problems

"""Keeping exported blocks and rule files in step with the memories of a commit."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cache, partial

from projmem.exports import finding, updates
from projmem.exports.choosing import memories_in
from projmem.exports.rule_files import PREFIX
from projmem.exports.updates import Update
from projmem.git import exported
from projmem.git.repo import Repo
from projmem.history.snapshot import Snapshot
from projmem.model.errors import ProjmemError, from_os_error
from projmem.model.results import Problem
from projmem.workspace.collection import Collection
from projmem.workspace.workspace import Workspace

_BY_HAND = "Run `projmem export --refresh` and stage it."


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
    exported.edit_staged(repo, update.file, update.applied_if_it_fits)
    return None


def _export_of(file: str) -> str:
    """The rule files of one folder are one export."""
    folder, name = posixpath.split(file)
    return posixpath.join(folder, PREFIX) if name.startswith(PREFIX) else file


def _untracked(workspace: Workspace, staged: Iterable[str]) -> tuple[list[Update], list[Problem]]:
    """An export that is in no commit, as one that git ignores, follows the memories in the work tree."""
    tracked = set(map(_export_of, staged))
    files = {k: v for k, v in finding.in_work_tree(workspace).items() if _export_of(k) not in tracked}
    return updates.outdated(workspace, lambda: workspace.store("project"), files)


def _rewrite(repo: Repo, update: Update) -> None:
    if update.fits(finding.read_plain(repo.top, update.file)):
        updates.write(repo.top, update)


def _each(needed: list[Update], refresh: Callable[[Update], Problem | None]) -> Iterator[Problem]:
    for update in needed:
        try:
            if problem := refresh(update):
                yield problem
        except (ProjmemError, OSError) as error:
            cause = from_os_error(error) if isinstance(error, OSError) else error
            yield update.problem(f"{cause.message} {_BY_HAND}")


def refresh_exports(workspace: Workspace, snapshot: Snapshot, *, write: bool) -> list[Problem]:
    """Returns only warnings, so an export never blocks a commit."""
    repo = snapshot.reader.repo
    staged = finding.in_git(workspace, repo, None)
    with ExitStack() as stack:

        @cache
        def memories() -> Collection:
            if exported.is_all_staged(repo, snapshot.reader.folder):
                return workspace.store("project")  # its catalog is cached
            return stack.enter_context(memories_in(workspace, snapshot))

        needed, problems = updates.outdated(workspace, memories, staged)
    problems += _each(needed, partial(_refresh, repo, write=write))
    if write:
        needed, unreadable = _untracked(workspace, staged)
        problems += [*unreadable, *_each(needed, partial(_rewrite, repo))]
    return problems

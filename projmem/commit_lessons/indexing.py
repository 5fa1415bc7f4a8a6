"""Reading commits into the index, newest first, for as long as the caller can spare."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from projmem.commit_lessons import kinds
from projmem.commit_lessons.topics import topic_terms
from projmem.git import commits as git
from projmem.git.repo import GitError, Repo
from projmem.index.commit_index import CommitIndex, IndexedCommit, UnavailableError, open_index
from projmem.store.locations import STORE_FOLDER, cache_folder
from projmem.workspace.workspace import Workspace

MOST_COMMITS = 10_000
HOOK_SECONDS = 0.05
COMMAND_SECONDS = 10.0
# Increase this when the same commit would be read differently.
_RECIPE = 4
_HOOK_BATCH, _BATCH = 50, 500
_MOST_FILES = 40
_MOST_MERGED = 200


def repository(workspace: Workspace) -> Repo | None:
    """None where there is no history to draw on, or the settings turn that off."""
    is_on = workspace.locations.project.is_dir() and workspace.settings.get("history", "lessons", True)
    return workspace.repo if is_on else None


@contextmanager
def commit_index(workspace: Workspace) -> Iterator[CommitIndex]:
    folder = cache_folder(workspace.locations.project)
    with open_index(
        folder and folder / f"commits-{workspace.locations.cache_key}-v{_RECIPE}.sqlite"
    ) as index:
        yield index


def _list_commits(repo: Repo, index: CommitIndex) -> None:
    old, new = index.head, git.history_state(repo) or ""
    if old == new:
        return
    (old_head, _, old_depth), (head, _, depth) = old.partition(" "), new.partition(" ")
    difference = git.gained_and_lost(repo, old_head, head, MOST_COMMITS) if old_depth == depth else None
    if difference:
        index.move(old, new, *difference)
    else:
        index.move(old, new, git.timed_commits(repo, head, MOST_COMMITS) if head else {}, None)


def _indexed(repo: Repo, commit: git.Commit, folder: str) -> IndexedCommit:
    """`folder` is the project's within the repository, with a closing slash unless it is empty."""
    from projmem.commit_lessons.messages import read_message

    kind, subject, reason, reverted = read_message(commit.message)
    undoes = [each for named in reverted for each in git.merged_by(repo, named, _MOST_MERGED) or [named]]
    if kind == kinds.REVERT and subject.startswith("Merge ") and len(undoes) > 1:
        # A merge's subject names only a branch. The last commit of that branch says what it did.
        subject = read_message(git.read_commits(repo, undoes[1:2])[0].message).subject
    files = [file.removeprefix(folder) for file in commit.files if file.startswith(folder)]
    files = [file for file in files if not file.startswith(STORE_FOLDER)]
    is_elsewhere = bool(commit.files) and not files
    if is_elsewhere or commit.is_merge:
        kind, reason = kinds.UNDOING if undoes else kinds.PLAIN, ""
    return IndexedCommit(commit.id, kind, subject, reason, files if len(files) <= _MOST_FILES else [], undoes)


def catch_up(workspace: Workspace, repo: Repo, index: CommitIndex, seconds: float | None) -> None:
    """Reads one batch of commits at least, and starts no other once `seconds` have passed."""
    deadline = time.monotonic() + (math.inf if seconds is None else seconds)
    size = _HOOK_BATCH if seconds is not None and seconds <= HOOK_SECONDS else _BATCH
    folder = f"{repo.relative(workspace.root)}/".removeprefix("./")
    _list_commits(repo, index)
    while unread := index.unread(size):
        read = [_indexed(repo, commit, folder) for commit in git.read_commits(repo, list(unread))]
        index.save((commit, topic_terms(commit.subject)) for commit in read)
        if time.monotonic() >= deadline or len(read) < len(unread):
            break


def index_history(workspace: Workspace, *, seconds: float | None = COMMAND_SECONDS) -> None:
    """Never fails: what cannot be read now is read by a later call."""
    if repo := repository(workspace):
        for _ in range(2):  # the first try removes a damaged index
            with suppress(UnavailableError, GitError), commit_index(workspace) as index:
                return catch_up(workspace, repo, index, seconds)
    return None


def warn_of_gaps(workspace: Workspace) -> None:
    if repo := repository(workspace):
        with suppress(GitError):
            for gap in git.gaps(repo):
                workspace.warn(gap)

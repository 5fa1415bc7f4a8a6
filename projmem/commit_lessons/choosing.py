"""The lessons from history that an agent is given, as entries."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice

from projmem.commit_lessons import kinds
from projmem.commit_lessons.indexing import HOOK_SECONDS, catch_up, commit_index, index_history, repository
from projmem.commit_lessons.matching import about_files, about_prompt
from projmem.commit_lessons.topics import topic_terms, topic_words
from projmem.git.commits import present_files
from projmem.git.repo import GitError, Repo
from projmem.index.commit_index import CommitIndex, IndexedCommit, UnavailableError
from projmem.model import dates
from projmem.model.memory import Memory
from projmem.model.record import SCHEMA_VERSION, body_texts
from projmem.workspace.entry import Entry
from projmem.workspace.workspace import Workspace

MOST = 2
STORE = "history"
_MOST_FILES = 50
_MOST_CHECKED = 6
_SHORT_HASH = 8


def _entry(workspace: Workspace, commit: IndexedCommit) -> Entry:
    reason = f" Reason: {commit.reason}" if commit.reason else ""
    if commit.kind == kinds.REVERT:
        text = f'Reverted "{commit.subject}".{reason or " The commit gives no reason."}'
    else:
        text = f'Commit "{commit.subject}".{reason}'
    record = {"schema_version": SCHEMA_VERSION, "id": commit.id[:_SHORT_HASH], "status": "active"}
    record |= {"description": text, "source": f"commit {commit.id[:12]}"}
    with suppress(ValueError, OverflowError, OSError):  # git accepts any date
        record["created_at"] = dates.timestamp(datetime.fromtimestamp(commit.seconds, UTC))
    return Entry(memory=Memory(record), store=STORE, path=workspace.root, status="active")


def _is_remembered(workspace: Workspace, commit: IndexedCommit) -> bool:
    """Whether a memory cites the commit, or has most of its words."""
    from projmem.search.engine import Query, search
    from projmem.search.filters import Filters

    subject, reason = topic_words(commit.subject).keys(), topic_words(commit.reason).keys()
    query = Query(f"{commit.subject} {commit.reason} {commit.id[:_SHORT_HASH]}", Filters(), 5, "keyword")
    for hit in search(workspace, query):
        record = hit.memory.to_dict()
        said = topic_terms("\n".join([hit.description, *body_texts(record)]))
        has_most = len(subject & said) >= 0.6 * len(subject) and len(reason & said) >= 0.3 * len(reason)
        if (has_most and subject) or commit.id[:7] in json.dumps(record):
            return True
    return False


def _has_lost_its_code(workspace: Workspace, repo: Repo, commit: IndexedCommit) -> bool:
    """A revert or a warning may have deleted its files itself, so it stands without them."""
    if commit.kind != kinds.EXPLAINED or not commit.files:
        return False
    paths = [workspace.root / file for file in commit.files]
    return not any(map(os.path.lexists, paths)) and not present_files(repo, list(map(repo.relative, paths)))


def _standing(index: CommitIndex, candidates: list[IndexedCommit]) -> Iterator[IndexedCommit]:
    from projmem.commit_lessons.standing import latest_word, reverted_commits

    reverted, given = reverted_commits(index), set()
    for candidate in candidates[:_MOST_CHECKED]:
        if (commit := latest_word(index, candidate, reverted)) and commit.id not in given:
            given.add(commit.id)
            yield commit


def _chosen(workspace: Workspace, repo: Repo, prompt: str, files: Sequence[str]) -> list[IndexedCommit]:
    with commit_index(workspace) as index:
        catch_up(workspace, repo, index, HOOK_SECONDS)
        candidates = about_prompt(index, prompt) + about_files(index, files[:_MOST_FILES])
        for newest_unread in index.unread(1).values():  # it may revert any older commit
            candidates = [commit for commit in candidates if commit.order > newest_unread]
        standing = _standing(index, candidates) if candidates else ()
        return list(islice((c for c in standing if not _has_lost_its_code(workspace, repo, c)), MOST))


def lessons_for(workspace: Workspace, prompt: str, files: Sequence[str]) -> list[Entry]:
    """Answers from the commits that are indexed, after reading a few more. Any failure gives no lesson."""
    if repo := repository(workspace):
        with suppress(UnavailableError, GitError):
            chosen = _chosen(workspace, repo, prompt, files)
            return [_entry(workspace, commit) for commit in chosen if not _is_remembered(workspace, commit)]
    return []


def without_reverted(workspace: Workspace, entries: Sequence[Entry]) -> Sequence[Entry]:
    """Leaves out the commits of a declared source that were later reverted."""
    if any(entry.memory.source.startswith("commit ") for entry in entries) and repository(workspace):
        from projmem.commit_lessons.standing import reverted_commits

        index_history(workspace)
        with suppress(UnavailableError), commit_index(workspace) as index:
            reverted = reverted_commits(index)
            return [entry for entry in entries if entry.id not in reverted]
    return entries

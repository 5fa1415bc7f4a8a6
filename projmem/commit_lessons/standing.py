"""Whether a commit's lesson still stands, given what came after it."""

from projmem.commit_lessons import kinds
from projmem.commit_lessons.reversals import reverses
from projmem.commit_lessons.topics import is_negative, topic_words
from projmem.index.commit_index import CommitIndex, IndexedCommit
from projmem.model.contradiction import opposition

_SAME_TOPIC = 0.6
_NEIGHBORS = 20
_MOST_FILES = 3


def reverted_commits(index: CommitIndex) -> set[str]:
    """A revert that was itself reverted undoes nothing."""
    undone: set[str] = set()
    for revert in index.undoing():
        if revert.id not in undone:
            undone.update(revert.undoes)
            # A rebase or a squash leaves the subject as the only link to the reverted commit.
            if revert.kind in (kinds.REVERT, kinds.UNDOING):
                earlier = [each for each in index.with_subject(revert.subject) if each.order < revert.order]
                if earlier and not any(each.id in revert.undoes for each in earlier):
                    undone.add(earlier[0].id)
    return undone


def _is_against(commit: IndexedCommit) -> bool:
    return is_negative(commit.subject) != (commit.kind == kinds.REVERT)


def _overrules(later: IndexedCommit, earlier: IndexedCommit) -> bool:
    """On one topic the later lesson wins, and so does a later commit that does the opposite."""
    ours, theirs = topic_words(earlier.subject).keys(), topic_words(later.subject).keys()
    if later.order <= earlier.order or not ours:
        return False
    shares_file = not set(later.files).isdisjoint(earlier.files)
    is_as_worded = kinds.REVERT not in (later.kind, earlier.kind)  # a revert has the subject that it undoes
    if is_as_worded and reverses(later.subject, earlier.subject, shares_file=shares_file):
        return True
    shared = len(ours & theirs)
    is_opposite = _is_against(later) != _is_against(earlier)
    if shared / len(ours | theirs) >= _SAME_TOPIC:
        return later.kind in kinds.LESSONS or is_opposite or bool(opposition(earlier.subject, later.subject))
    is_close = shared >= max(2, _SAME_TOPIC * len(ours)) and shares_file
    return is_close and is_opposite and later.kind in kinds.LESSONS


def _overruling(index: CommitIndex, commit: IndexedCommit, reverted: set[str]) -> IndexedCommit | None:
    """The changes to its files are read too, since a short subject ranks low among those with its words."""
    neighbors = index.matching(topic_words(commit.subject), (*kinds.LESSONS, kinds.PLAIN), _NEIGHBORS)
    for file in commit.files[:_MOST_FILES]:
        neighbors += (each for each in index.changing(file, _NEIGHBORS) if each.kind != kinds.UNDOING)
    later = (each for each in neighbors if each.id not in reverted and _overrules(each, commit))
    return max(later, key=lambda each: each.order, default=None)


def latest_word(index: CommitIndex, commit: IndexedCommit, reverted: set[str]) -> IndexedCommit | None:
    """The commit, or the later lesson that takes its place. None if what overruled it gives no reason."""
    if commit.id in reverted:
        return None
    while commit.kind in kinds.LESSONS and (later := _overruling(index, commit, reverted)):
        commit = later
    return commit if commit.kind in kinds.LESSONS else None

"""Which lessons are clearly about a prompt, or about a file that is being edited."""

import math
import re
from collections.abc import Callable, Sequence

from projmem.commit_lessons import kinds
from projmem.commit_lessons.topics import topic_terms, topic_words
from projmem.index.commit_index import CommitIndex, IndexedCommit

_PROMPT_WIDTH = 2000
_CANDIDATES = 40
# A young history is counted as this long, so that its few words still count as rare.
_FEWEST_COMMITS = 300
_LEAST_WEIGHT = 8.0
_LEAST_OF_SUBJECT = 0.5
_LEAST_OF_PROMPT = 0.25
_LEAST_SCORE = 0.45
# A lesson is about a file only until this many later commits have changed the file.
_CHANGES_OUTLIVED = {kinds.REVERT: 10, kinds.WARNING: 10, kinds.EXPLAINED: 2}
_MOST_FILES = {kinds.REVERT: 3, kinds.WARNING: 2, kinds.EXPLAINED: 1}
_TEST_OR_DOC = re.compile(r"(?i)(?:^|[/_.])(?:tests?|testing|specs?|docs?|changelog)[/_.]|\.(?:md|rst|lock)$")

Words = dict[str, tuple[str, ...]]


def _found(wanted: Words, terms: set[str]) -> set[str]:
    """An identifier is also found where its parts are written as separate words."""
    return {word for word, parts in wanted.items() if word in terms or (parts[1:] and terms >= set(parts))}


def _score(commit: IndexedCommit, asked: Words, rarity: Callable[[str], float]) -> float:
    """How much of the subject the prompt names, and how much of the prompt the commit covers. 0 if little."""
    subject = topic_words(commit.subject)
    named = _found(subject, {term for word, parts in asked.items() for term in (word, *parts)})
    covered = _found(asked, topic_terms(f"{commit.subject}\n{commit.reason}"))
    has_identifier = any(subject[word][1:] for word in named)
    if len(named) + has_identifier < 2 or sum(map(rarity, named)) + 3 * has_identifier < _LEAST_WEIGHT:
        return 0
    of_subject = sum(map(rarity, named)) / sum(map(rarity, subject))
    of_prompt = sum(map(rarity, covered)) / sum(map(rarity, asked))
    if (of_subject < _LEAST_OF_SUBJECT and of_prompt < 0.75) or of_prompt < _LEAST_OF_PROMPT:
        return 0
    return math.sqrt(of_subject * of_prompt)


def about_prompt(index: CommitIndex, prompt: str) -> list[IndexedCommit]:
    """The best first."""
    asked = topic_words(prompt[:_PROMPT_WIDTH])
    candidates = index.matching(topic_terms(prompt[:_PROMPT_WIDTH]), kinds.LESSONS, _CANDIDATES)
    if not candidates:
        return []
    counts = index.frequencies({*asked, *(word for each in candidates for word in topic_words(each.subject))})
    size = max(index.size, _FEWEST_COMMITS)

    def rarity(term: str) -> float:
        return math.log((size + 2) / (counts.get(term, 0) + 1))

    scores = {commit.id: _score(commit, asked, rarity) for commit in candidates}
    clear = [commit for commit in candidates if scores[commit.id] >= _LEAST_SCORE]
    return sorted(clear, key=lambda commit: -scores[commit.id])


def _is_about(commit: IndexedCommit, file: str, later_changes: int) -> bool:
    """A test or a page that changed along with some code is not what the commit is about."""
    main_files = [each for each in commit.files if not _TEST_OR_DOC.search(each)] or commit.files
    return (
        file in main_files
        and len(main_files) <= _MOST_FILES.get(commit.kind, 0)
        and later_changes < _CHANGES_OUTLIVED[commit.kind]
    )


def about_files(index: CommitIndex, files: Sequence[str]) -> list[IndexedCommit]:
    """Reverts and warnings first, then the newest."""
    found = [
        commit
        for file in files
        for later_changes, commit in enumerate(index.changing(file, max(_CHANGES_OUTLIVED.values())))
        if _is_about(commit, file, later_changes)
    ]
    return sorted(found, key=lambda commit: (commit.kind != kinds.EXPLAINED, commit.order), reverse=True)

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
_IDENTIFIER_WEIGHT = 3.0
_HALF, _NEARLY_ALL = 0.5, 0.75
_LEAST_SCORE = 0.55
_OPENING_SENTENCES = 3
# A lesson is about a file only until this many later commits have changed the file.
_CHANGES_OUTLIVED = {kinds.REVERT: 10, kinds.WARNING: 10, kinds.EXPLAINED: 2}
_MOST_FILES = {kinds.REVERT: 3, kinds.WARNING: 2, kinds.EXPLAINED: 1}
_TEST_OR_DOC = re.compile(r"(?i)(?:^|[/_.])(?:tests?|testing|specs?|docs?|changelog)[/_.]|\.(?:md|rst|lock)$")

Words = dict[str, tuple[str, ...]]


def _found(wanted: Words, terms: set[str]) -> set[str]:
    """An identifier is also found where its parts are written as separate words."""
    return {word for word, parts in wanted.items() if word in terms or (parts[1:] and terms >= set(parts))}


def _score(commit: IndexedCommit, asked: Words, rarity: Callable[[str], float], least: float) -> float:
    """How much of the subject is asked about, and how much of what is asked the commit covers.

    With less than `least` of the subject, a commit passes only by covering nearly all that is asked.
    """
    subject = topic_words(commit.subject)
    named = _found(subject, {term for word, parts in asked.items() for term in (word, *parts)})
    has_identifier = any(subject[word][1:] and word in asked for word in named)
    weight = sum(map(rarity, named))
    if len(named) + has_identifier < 2 or weight + _IDENTIFIER_WEIGHT * has_identifier < _LEAST_WEIGHT:
        return 0
    covered = _found(asked, topic_terms(f"{commit.subject}\n{commit.reason}"))
    of_subject = weight / sum(map(rarity, subject))
    of_prompt = sum(map(rarity, covered)) / sum(map(rarity, asked))
    covers_prompt = of_prompt >= _NEARLY_ALL and (has_identifier or len(named) >= 3)
    return math.cbrt(of_subject**2 * of_prompt) if of_subject >= least else _LEAST_SCORE * covers_prompt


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

    # A long prompt usually states its task first. Such a sentence must name more of the subject.
    opening = re.split(r"(?<=[.!?])\s+|\n+", prompt[:_PROMPT_WIDTH].strip())[:_OPENING_SENTENCES]
    passages = [(asked, _HALF), *((topic_words(sentence), _NEARLY_ALL) for sentence in opening)]
    scores = {c.id: max(_score(c, words, rarity, least) for words, least in passages) for c in candidates}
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

"""Which lessons are clearly about a prompt, or about a file that is being edited."""

import math
import re
from collections.abc import Callable, Sequence

from projmem.commit_lessons import kinds
from projmem.commit_lessons.reversals import lifts
from projmem.commit_lessons.topics import topic_terms, topic_words
from projmem.index.commit_index import CommitIndex, IndexedCommit
from projmem.model.patterns import lazy_pattern

_PROMPT_WIDTH = 2000
_CANDIDATES = 40
# A young history is counted as this long, so that its few words still count as rare.
_FEWEST_COMMITS = 300
# A word weighs the logarithm of its rarity among subjects: about 5 if one in 150 has it.
_LEAST_WEIGHT, _MUCH_WEIGHT = 8.0, 17.0
_IDENTIFIER_WEIGHT = 3.0
_HALF, _NEARLY_ALL = 0.5, 0.75
_CLEAR_SCORE, _FAIR_SCORE = 0.52, 0.42
_OPENING_SENTENCES = 6
_MOST_WORDS = 24
# A lesson is about a file only until this many later commits have changed the file.
_CHANGES_OUTLIVED = {kinds.REVERT: 10, kinds.WARNING: 10, kinds.EXPLAINED: 2}
_MOST_FILES = {kinds.REVERT: 3, kinds.WARNING: 2, kinds.EXPLAINED: 1}
_TEST_OR_DOC = lazy_pattern(
    r"(?i)(?:^|[/_.])(?:tests?|testing|specs?|docs?|changelog)[/_.]|\.(?:md|rst|lock)$"
)

Words = dict[str, tuple[str, ...]]


def _terms(words: Words) -> set[str]:
    return {term for word, parts in words.items() for term in (word, *parts)}


def _found(wanted: Words, terms: set[str]) -> set[str]:
    """An identifier is also found where its parts are written as separate words."""
    return {word for word, parts in wanted.items() if word in terms or (parts[1:] and terms >= set(parts))}


def _subject_words(subject: str, rarity: Callable[[str], float]) -> Words:
    """A name such as `user-prompt-submit` is one piece of evidence, so only its rarest word counts."""
    words = topic_words(subject)
    for name in re.findall(r"\w+(?:-\w+){2,}", subject):
        for word in sorted(topic_words(name), key=rarity)[:-1]:
            words.pop(word, None)
    return words


def _score(commit: IndexedCommit, asked: Words, rarity: Callable[[str], float], least: float) -> float:
    """0 unless the match is clear. `least` is the share of the subject that a plain match must name."""
    subject = _subject_words(commit.subject, rarity)
    named = _found(subject, _terms(asked))
    has_identifier = any(subject[word][1:] and word in asked for word in named)
    weight = sum(map(rarity, named))
    if len(named) + has_identifier < 2 or weight + _IDENTIFIER_WEIGHT * has_identifier < _LEAST_WEIGHT:
        return 0
    shared = sum(map(rarity, _found(asked, topic_terms(f"{commit.subject}\n{commit.reason}"))))
    of_subject, of_prompt = weight / sum(map(rarity, subject)), shared / sum(map(rarity, asked))
    score = math.cbrt(of_subject**2 * of_prompt)
    names_subject = of_subject >= least and score >= _CLEAR_SCORE
    covers_prompt = of_prompt >= _NEARLY_ALL and (has_identifier or len(named) >= 3)
    shares_much = len(named) >= 3 and shared >= _MUCH_WEIGHT and score >= _FAIR_SCORE
    shares_name = has_identifier and len(named) >= 2 and score >= _FAIR_SCORE
    return score if names_subject or covers_prompt or shares_much or shares_name else 0


def _opening(prompt: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+|\n+", prompt.strip())[:_OPENING_SENTENCES]


def _passages(prompt: str) -> list[tuple[Words, float]]:
    """The parts of the prompt to match, each with the share of a subject that it must name.

    Words scattered over a long text or a pasted log match many commits by chance, so there only the opening
    sentences count, one at a time.
    """
    whole = topic_words(prompt)
    passages = [(whole, _HALF), *((topic_words(sentence), _NEARLY_ALL) for sentence in _opening(prompt))]
    return [(words, least) for words, least in passages if len(words) <= _MOST_WORDS]


def about_prompt(index: CommitIndex, prompt: str) -> list[IndexedCommit]:
    """The best first."""
    passages = _passages(prompt[:_PROMPT_WIDTH])
    asked = {term for words, _ in passages for term in _terms(words)}
    candidates = index.matching(asked, kinds.LESSONS, _CANDIDATES)
    if not candidates:
        return []
    counts = index.frequencies({*asked, *(word for each in candidates for word in topic_words(each.subject))})
    size = max(index.size, _FEWEST_COMMITS)

    def rarity(term: str) -> float:
        return math.log((size + 2) / (counts.get(term, 0) + 1))

    scores = {c.id: max(_score(c, words, rarity, least) for words, least in passages) for c in candidates}
    opening = _opening(prompt[:_PROMPT_WIDTH])
    for commit in candidates:  # a request to lift a pin may share only the package's name with it
        if commit.kind != kinds.REVERT and any(lifts(sentence, commit.subject) for sentence in opening):
            scores[commit.id] = 1
    clear = [commit for commit in candidates if scores[commit.id]]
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

"""Whether a change touches what a lesson says. Nothing here reads a file or runs git.

`benchmarks/doubt.py` scores these rules. A change to them needs a new `RULES`, which cached answers carry.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from projmem.anchors.spacing import PROSE, style_for
from projmem.anchors.state import NO_EARLIER_CODE
from projmem.anchors.terms import Lesson, is_name, lesson_in, tokens_of, words_of

HIGH, LOW = "high", "low"
RULES = 1
_COMMENT = re.compile(r"//|/\*|\*(?:/| |$)|#(?: |$)")
_SHORT_LINES = 3
_NEARBY_LINES = 3


class Judgement(NamedTuple):
    """`words` are those of the lesson that the change touched."""

    doubt: str
    reason: str
    words: list[str]


class _Change(NamedTuple):
    """The words of all the code and of single lines. `kept` is the share of the old tokens that remain."""

    old: set[str]
    new: set[str]
    removed: list[set[str]]
    added: set[str]
    passages: list[set[str]]
    kept: float
    is_short: bool


def _lines(path: str, code: str) -> list[str]:
    lines = filter(None, map(str.strip, code.split("\n")))
    return [line for line in lines if style_for(path) == PROSE or not _COMMENT.match(line)]


@lru_cache(maxsize=16)
def _change(path: str, old: str, new: str) -> _Change:
    before, after = _lines(path, old), _lines(path, new)
    counts = [Counter(tokens_of("\n".join(lines))) for lines in (before, after)]
    # Without spacing, a line that a formatter has only wrapped is still found.
    joined = re.sub(r"\s+|,(?=\s*[)\]}])", "", "".join(after))
    edited = dict.fromkeys(before).keys() - set(after)
    new_lines = list(map(words_of, after))
    return _Change(
        old=words_of("\n".join(before)),
        new=set().union(*new_lines),
        removed=[words_of(line) for line in before if line in edited and "".join(line.split()) not in joined],
        added=words_of("\n".join(set(after) - set(before))),
        passages=[set().union(*new_lines[at : at + _NEARBY_LINES]) for at in range(len(after))],
        kept=(counts[0] & counts[1]).total() / (counts[0].total() or 1),
        is_short=max(len(before), len(after)) <= _SHORT_LINES,
    )


def _signs(lesson: Lesson, name: str, change: _Change) -> Iterator[tuple[str, set[str]]]:
    """Each reason for doubt with its words, the surest first. `{}` in a reason stands for the first word."""
    words = set(lesson.words) - words_of(name)
    terms, lost, gained = lesson.terms & words, change.old - change.new, change.new - change.old
    yield "`{}` is gone from ", terms & lost
    yield "`{}`, which the memory rules out, is now in ", terms & gained & lesson.denied
    if terms & gained:
        return  # the lesson was written about this change, and was saved before it
    yield "`{}` is gone from ", words & lost
    for line in change.removed:
        yield "a line with `{}` changed in ", {term for term in terms & line if not term.isdigit()}
    for line in change.removed:
        if len(together := words & line) > 1 and not any(together <= each for each in change.passages):
            yield "a line with `{}` changed in ", together
    yield "`{}`, which the memory rules out, is now in ", words & gained & lesson.denied


def judge(text: str, path: str, name: str, old: str, new: str) -> Judgement:
    """`text` is the lesson. `old` and `new` are the code called `name`, in the file `path`."""
    lesson, change = lesson_in(text), _change(path, old, new)
    for reason, found in _signs(lesson, name, change):
        if touched := [word for word in lesson.words if word in found] if found else []:
            return Judgement(HIGH, f"{reason.format(touched[0])}`{name}`", touched)
    if lesson.terms & (change.new - change.old):
        return Judgement(LOW, f"`{name}` gained what the memory describes", [])
    if change.kept < 0.5 or (change.is_short and change.removed):
        return Judgement(HIGH, f"most of `{name}` was rewritten", [])
    if lesson.reports_defect and change.removed:
        return Judgement(HIGH, f"`{name}` changed, which may have fixed what the memory reports", [])
    return Judgement(LOW, f"`{name}` changed, but not in what the memory mentions", [])


def judge_without_old(
    text: str, path: str, name: str, new: str, in_use: Callable[[list[str]], set[str]]
) -> Judgement:
    """With no earlier code to compare, doubt is low only if the names in the lesson are all still in use.

    `in_use` says which of some names the project's code has.
    """
    names = [word for word in lesson_in(text).words if is_name(word)]
    if len(_lines(path, new)) <= _SHORT_LINES or not names:
        return Judgement(HIGH, f"`{name}` changed, and {NO_EARLIER_CODE}", [])
    present = words_of(new)
    present |= in_use([word for word in names if word not in present])
    if absent := [word for word in names if word not in present]:
        return Judgement(HIGH, f"`{name}` changed, {NO_EARLIER_CODE}, and no code has `{absent[0]}`", absent)
    return Judgement(LOW, f"`{name}` changed and {NO_EARLIER_CODE}, but the memory's names are in use", [])


def are_few(gone: int, listed: int) -> bool:
    """Whether a memory can lose this many of the files that it lists, and still be about the rest."""
    return 3 * gone < listed

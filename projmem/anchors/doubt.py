"""Whether a change touches what a lesson says. Nothing here reads a file or runs git.

`benchmarks/doubt.py` scores these rules. A change to them needs a new `RULES`, which cached answers carry.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from projmem.anchors.change import SHORT_LINES, Change, change_between, code_lines
from projmem.anchors.state import NO_EARLIER_CODE
from projmem.anchors.terms import Lesson, is_name, lesson_in, stems_of, words_of

HIGH, LOW = "high", "low"
RULES = 2
_VERSION_NUMBER = re.compile(r"\d\.\d")


class Judgement(NamedTuple):
    """`words` are those of the lesson that the change touched."""

    doubt: str
    reason: str
    words: list[str]


def _reordered(lesson: Lesson, change: Change) -> set[str]:
    """The calls that one sentence of the lesson puts in an order, and that the code now makes in another."""
    moved, always_called = set[str](), set(change.calls[0]) & set(change.calls[1])
    for sequence in lesson.sequences:
        named = sequence & always_called
        old, new = ([each for each in dict.fromkeys(calls) if each in named] for calls in change.calls)
        moved |= {first for first, second in zip(old, new, strict=True) if first != second}
    return moved


def _listed(lesson: Lesson, change: Change) -> set[str]:
    """The members of a list that has grown, if the lesson names them all and not what was added."""
    members, words = words_of(" ".join(change.grown_list)), set(lesson.words)
    return members if members <= words and change.new - change.old - words else set()


def _paraphrased(lesson: Lesson, name: str, change: Change) -> set[str]:
    """Lost calls that the lesson puts in words, as "checks open sessions" does `checkSessions`."""
    said, found = stems_of(lesson.words), set()
    remaining = stems_of([name, *change.new])
    for call in set(change.calls[0]) - change.new:
        parts = stems_of([call]) & said
        if len(parts) > 1 and parts - remaining:
            found.add(call)
    return found


def _signs(lesson: Lesson, name: str, change: Change) -> Iterator[tuple[str, set[str]]]:
    """Each reason for doubt with its words, the surest first. `{}` in a reason stands for the first word."""
    words = set(lesson.words) - words_of(name)
    terms, lost, gained = lesson.terms & words, change.old - change.new, change.new - change.old
    yield "`{}` is gone from ", terms & lost
    yield "`{}`, which the memory rules out, is now in ", terms & gained & lesson.denied
    yield "`{}` is called in another order in ", words & _reordered(lesson, change)
    yield "the list with `{}` has grown in ", _listed(lesson, change)
    if terms & gained:
        return  # the lesson was written about this change, and was saved before it
    yield "`{}` is gone from ", (words | lesson.counts) & lost
    yield "`{}` is gone from ", _paraphrased(lesson, name, change)
    for constant, line in change.lost_constants:
        if constant in lesson.constants and (line is None or line & words):
            yield "a line with `{}` changed in ", {constant}
    for line in change.removed:
        yield "a line with `{}` changed in ", {term for term in terms & line if not term.isdigit()}
    for line in change.removed:
        if len(together := words & line) > 1 and not any(together <= each for each in change.passages):
            yield "a line with `{}` changed in ", together
    yield "`{}`, which the memory rules out, is now in ", words & gained & lesson.denied


def judge(text: str, path: str, name: str, old: str, new: str) -> Judgement:
    """`text` is the lesson. `old` and `new` are the code called `name`, in the file `path`."""
    lesson, change = lesson_in(text), change_between(path, old, new)
    for reason, found in _signs(lesson, name, change):
        if found:
            touched = [word for word in lesson.words if word in found] or sorted(found)
            return Judgement(HIGH, f"{reason.format(touched[0])}`{name}`", touched)
    if lesson.terms & (change.new - change.old):
        return Judgement(LOW, f"`{name}` gained what the memory describes", [])
    if change.is_version_bump and not _VERSION_NUMBER.search(text):
        return Judgement(LOW, f"only a version number changed in `{name}`", [])
    is_edited = change.removed or change.extended
    if change.kept < 0.5 or (change.is_short and is_edited):
        return Judgement(HIGH, f"most of `{name}` was rewritten", [])
    if lesson.reports_defect and is_edited:
        return Judgement(HIGH, f"`{name}` changed, which may have fixed what the memory reports", [])
    return Judgement(LOW, f"`{name}` changed, but not in what the memory mentions", [])


def judge_without_old(
    text: str, path: str, name: str, new: str, in_use: Callable[[list[str]], set[str]]
) -> Judgement:
    """With no earlier code to compare, doubt is low only if the names in the lesson are all still in use.

    `in_use` says which of some names the project's code has.
    """
    names = [word for word in lesson_in(text).words if is_name(word)]
    if len(code_lines(path, new)) <= SHORT_LINES or not names:
        return Judgement(HIGH, f"`{name}` changed, and {NO_EARLIER_CODE}", [])
    present = words_of(new)
    present |= in_use([word for word in names if word not in present])
    if absent := [word for word in names if word not in present]:
        return Judgement(HIGH, f"`{name}` changed, {NO_EARLIER_CODE}, and no code has `{absent[0]}`", absent)
    return Judgement(LOW, f"`{name}` changed and {NO_EARLIER_CODE}, but the memory's names are in use", [])


def are_few(gone: int, listed: int) -> bool:
    """Whether a memory can lose this many of the files that it lists, and still be about the rest."""
    return 3 * gone < listed

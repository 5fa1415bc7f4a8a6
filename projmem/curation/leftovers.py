"""The fields of a memory that still name what has gone from its code."""

from collections.abc import Collection, Iterator
from itertools import zip_longest

from projmem.anchors.anchor import Anchor, source_text
from projmem.anchors.freshness import AnchorState, Checker, Freshness
from projmem.anchors.past import Code
from projmem.anchors.terms import constants_of, lesson_in, words_of
from projmem.model.record import BODY_FIELDS, Record, strings

_TEXT_FIELDS = ("description", *BODY_FIELDS)


def _values(line: str) -> set[str]:
    return words_of(line).union(constants_of(line))


def _left_their_line(text: str, diff: str) -> Iterator[str]:
    """Such as the 5 of `timeout=5`, where the code still has another 5."""
    lines, said = diff.split("\n"), set(lesson_in(text).words).union(constants_of(text))
    present = [_values(line[1:]) for line in lines if not line.startswith("-")]
    added = set[str]().union(*(_values(line[1:]) for line in lines if line.startswith("+")))
    for line in lines:
        together = said & _values(line[1:]) if line.startswith("-") else set()
        if len(together) > 1 and not any(together <= each for each in present):
            yield from sorted(together - added)


def _changed_words(
    checker: Checker, record: Record, anchor: Anchor, state: AnchorState, text: str
) -> list[str]:
    code = Code(source_text(checker.files.read(state.moved_to or state.path) or b""), state.lines).text
    alone = {key: value for key, value in record.items() if key not in BODY_FIELDS} | {"description": text}
    touched, present = checker.doubts.judgement(alone, anchor, state, code or " ").words, _values(code)
    return [*(word for word in touched if word not in present), *_left_their_line(text, state.diff or "")]


def _gone_name(state: AnchorState, text: str) -> list[str]:
    """A name that is an ordinary word counts only where it is written as code."""
    if not state.symbol:
        return [name] if (name := state.path.rpartition("/")[2]) in text else []
    name = state.symbol.rpartition(".")[2]
    return [name] if name in lesson_in(text).terms or (name.isupper() and name in words_of(text)) else []


def _gone_words(
    checker: Checker, record: Record, anchor: Anchor | None, state: AnchorState, text: str
) -> list[str]:
    if anchor and state.state == "changed":
        return _changed_words(checker, record, anchor, state, text)
    if state.state == "missing" and not state.symbol and checker.files.exists(state.moved_to or state.path):
        return list(_left_their_line(text, state.diff or ""))
    return _gone_name(state, text) if state.state == "missing" or state.renamed_to else []


def leftovers(
    checker: Checker, record: Record, freshness: Freshness, given: Collection[str]
) -> dict[str, str]:
    """Each field that is not `given` and names something gone, with the first such word.

    `freshness` must have its diffs.
    """
    texts = [(key, text) for key in _TEXT_FIELDS if key not in given for text in strings(record.get(key))]
    found: dict[str, str] = {}
    for anchor, state in zip_longest(record.get("anchors", ()), freshness.anchors):
        for key, text in texts:
            if key not in found and (words := _gone_words(checker, record, anchor, state, text)):
                found[key] = words[0]
    return found

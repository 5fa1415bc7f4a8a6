"""What differs between two versions of cited code, in the words that a lesson could use."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from projmem.anchors.spacing import INDENTED, PROSE, style_for
from projmem.anchors.terms import constants_of, tokens_of, words_of

SHORT_LINES = 3
_NEARBY_LINES = 3
_MOST_LINES_PAIRED = 200
_COMMENT = re.compile(r"//|/\*|\*(?:/| |$)|#(?: |$)")
# A comment at the end of a line. One with a quotation mark is left, since it may be inside a string.
_AFTER_HASH, _AFTER_SLASHES = (re.compile(rf"""\s{mark}[^"'`]{{0,200}}$""") for mark in ("# ", "//"))
_PIECE = re.compile(r"\w+|&&|\|\||\S")
_OPERATORS = frozenset({*"!<>=+-*/%", "&&", "||", "not", "and", "or", "if", "unless", "await"})
_CALLED = re.compile(r"\b(\w+)\(")
_VERSION_NUMBER = re.compile(r"\b\d+\.\d+\.\d+\b")
_STRING = re.compile(r""""[^"\n]*"|'[^'\n]*'""")
_MEMBERS = re.compile(r"S(?:[,|]S)+")


class Change(NamedTuple):
    """`old` and `new` are the words of all the code, and `passages` those of a few new lines together.

    `removed` has the words of each line that was edited or removed, and `extended` of each that only gained
    an argument or a member. `kept` is the share of the old tokens that remain.
    """

    old: set[str]
    new: set[str]
    removed: list[set[str]]
    extended: list[set[str]]
    passages: list[set[str]]
    kept: float
    is_short: bool
    is_version_bump: bool
    # Each constant that the code has less often, with the words of its line. None if it is gone altogether.
    lost_constants: list[tuple[str, set[str] | None]]
    calls: tuple[list[str], list[str]]
    # The former members of a list of strings that has grown.
    grown_list: list[str]


def code_lines(path: str, code: str) -> list[str]:
    lines = list(filter(None, map(str.strip, code.split("\n"))))
    if style_for(path) == PROSE:
        return lines
    # In Python `//` divides.
    trailing = _AFTER_HASH if style_for(path) == INDENTED else _AFTER_SLASHES
    return [trailing.sub("", line).rstrip() for line in lines if not _COMMENT.match(line)]


def _squeezed(code: str) -> str:
    return re.sub(r"\s+|,(?=\s*[)\]}])", "", code)


def _edited(before: list[str], after: list[str]) -> list[str]:
    """The old lines that are gone, but not those that a formatter has only wrapped or joined."""
    old, new = _squeezed("".join(before)), _squeezed("".join(after))
    added = map(_squeezed, set(after) - set(before))
    written, kept = "\n".join(line for line in added if line not in old), set(after)
    gone = {line: _squeezed(line) for line in before if line not in kept}
    return [line for line, text in gone.items() if text not in new or text in written]


def _extends(new: list[str], old: list[str]) -> bool:
    remaining = iter(new)
    return all(piece in remaining for piece in old) and _OPERATORS.isdisjoint(Counter(new) - Counter(old))


def _only_extended(edited: list[str], added: set[str]) -> set[str]:
    if max(len(edited), len(added)) > _MOST_LINES_PAIRED:
        return set()
    new_lines = list(map(_PIECE.findall, added))
    pieces = {line: _PIECE.findall(line) for line in edited}
    return {line for line, old in pieces.items() if any(_extends(new, old) for new in new_lines)}


def _lost_constants(edited: list[str], old: str, new: str) -> list[tuple[str, set[str] | None]]:
    before, after = Counter(constants_of(old)), Counter(constants_of(new))
    return [
        (constant, words_of(line) if after[constant] else None)
        for line in edited
        for constant in constants_of(line)
        if after[constant] < before[constant]
    ]


def _members(code: str) -> list[str]:
    """The strings of code that has one list of them and no others."""
    strings = [each[1:-1] for each in _STRING.findall(code)]
    listed = _MEMBERS.search("".join(_STRING.sub("S", code.replace("S", "s")).split()))
    return strings if listed and listed[0].count("S") == len(strings) else []


@lru_cache(maxsize=16)
def change_between(path: str, old: str, new: str) -> Change:
    before, after = code_lines(path, old), code_lines(path, new)
    old, new = "\n".join(before), "\n".join(after)
    old_tokens, new_tokens = Counter(tokens_of(old)), Counter(tokens_of(new))
    edited = _edited(before, after)
    extended = _only_extended(edited, set(after) - set(before))
    new_lines, members = list(map(words_of, after)), _members(old)
    return Change(
        old=words_of(old),
        new=set().union(*new_lines),
        removed=[words_of(line) for line in edited if line not in extended],
        extended=list(map(words_of, extended)),
        passages=[set().union(*new_lines[at : at + _NEARBY_LINES]) for at in range(len(after))],
        kept=(old_tokens & new_tokens).total() / (old_tokens.total() or 1),
        is_short=max(len(before), len(after)) <= SHORT_LINES,
        is_version_bump=old != new and _VERSION_NUMBER.sub("", old) == _VERSION_NUMBER.sub("", new),
        lost_constants=_lost_constants(edited, old, new),
        calls=(_CALLED.findall(old), _CALLED.findall(new)),
        grown_list=members if set(members) < set(_members(new)) else [],
    )

"""The words of a lesson that code can have too. Nothing here looks at the code."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from projmem.model.record import Record, body_texts
from projmem.model.stopwords import STOP_WORDS

_MOST_CHARACTERS = 20_000
_URL = re.compile(r"\b[a-z][a-z+]{1,10}://\S+")
_TOKEN = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*|[^\W\d]\w*|(?<![\w.])\d[\d_]*(?:\.\d+)?")
# The numbers of a list, and the digits of an issue's or a commit's id.
_NO_VALUE = re.compile(r"(?<!\w)\(\d\)|(?<=[a-z]-)\d[0-9a-f]{2,}\b")
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]|[A-Z]{2}[a-z]{2}|^_[A-Za-z]")
_QUOTED = re.compile(r"`[^`\n]{1,80}`|(?<!\w)'[^'\n]{1,80}'(?!\w)|\"[^\"\n]{1,80}\"")
_NEXT_WORDS = r"((?: +[^\s,;:]*[^\s,;:.]){1,3})"
_NEGATED = re.compile(rf"(?i)(?:\b(?:no|not|without)|n't){_NEXT_WORDS}")
_FORBIDDEN = re.compile(rf"(?i)\b(?:never|avoid|(?:do|must|should)(?: not|n't)){_NEXT_WORDS}")
_DEFECT = re.compile(r"\b(?:(?i:bug|workaround|root cause|filed|symptom)|Fix(?=:))\b")
_SEQUENCE = re.compile(r"\b(?:before|after|then|first|last|order)\b|->|→", re.IGNORECASE)
_CONSTANT = re.compile(r"\b(?:true|false|none|null|nil|undefined)\b")
_SPELLED = {"once": "1", "twice": "2"} | {
    word: str(number)
    for number, word in enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 2)
}
# Words that English and most programming languages have everywhere.
_COMMON = re.compile(
    "an|and|as|async|at|await|be|by|catch|const|def|else|export|false|for|from|func|function|if|import|in"
    "|is|it|let|new|no|none|not|null|number|of|on|or|return|self|string|that|the|then|this|to|true|try|type"
    "|undefined|void|when|with|[a-z]",
    re.IGNORECASE,
)


def tokens_of(text: str) -> list[str]:
    """Names, flags and numbers. `5_000` and `5000` are one number."""
    return [word.replace("_", "") if word[0].isdigit() else word for word in _TOKEN.findall(text)]


def words_of(text: str) -> set[str]:
    return {word for word in set(tokens_of(text)) if not _COMMON.fullmatch(word)}


def constants_of(text: str) -> list[str]:
    """Such as `true` and `none`. They are too common in code to count as its words."""
    return _CONSTANT.findall(text.lower())


def stems_of(words: Iterable[str]) -> set[str]:
    """Of the parts of each word, as keyword search has them."""
    from projmem.index.terms import split_identifiers, terms

    return set(terms(split_identifiers(" ".join(words))))


def is_name(word: str) -> bool:
    """Such as `takeAll`, `take_all` or `--all`, which cannot be an ordinary word."""
    return word.startswith("--") or _COMPOUND.search(word) is not None


class Lesson(NamedTuple):
    """`words` are in the order of the text, and `terms` are those of them that are written as code.

    `denied` are the words just after a negation. `reports_defect` means that a change may be the fix.
    `counts` are the numbers that it spells out, in digits. `sequences` are the words of each sentence that
    puts things in an order.
    """

    words: list[str]
    terms: set[str]
    denied: set[str]
    reports_defect: bool
    constants: set[str]
    counts: set[str]
    sequences: list[set[str]]


def text_of(record: Record) -> str:
    return "\n".join([record["description"], *body_texts(record)])[:_MOST_CHARACTERS]


def _denied(text: str) -> set[str]:
    """In "prepend exec; without exec, bash survives", the negation rules nothing out."""
    denied, said, start = words_of(" ".join(_FORBIDDEN.findall(text))), set[str](), 0
    for found in _NEGATED.finditer(text):
        said |= words_of(text[start : found.start()])
        denied |= words_of(found[1]) - said
        start = found.end()
    return denied


@lru_cache(maxsize=64)
def lesson_in(text: str) -> Lesson:
    text = _NO_VALUE.sub(" ", _URL.sub(" ", text))
    words = words_of(text)
    marked = words_of(" ".join([*_QUOTED.findall(text), *re.findall(r"\b\w+(?=\()", text)]))
    terms = {word for word in words if word in marked or is_name(word) or not word[0].isalpha()}
    words = {word for word in words if word in terms or word.lower() not in STOP_WORDS}
    return Lesson(
        words=[word for word in dict.fromkeys(tokens_of(text)) if word in words],
        terms=terms,
        denied=_denied(text),
        reports_defect=_DEFECT.search(text) is not None,
        constants=set(constants_of(text)),
        counts={_SPELLED[word] for word in re.findall(r"[a-z]+", text.lower()) if word in _SPELLED},
        sequences=[words_of(each) for each in re.split(r"[.;]\s|\n", text) if _SEQUENCE.search(each)],
    )

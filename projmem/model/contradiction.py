"""Detecting that two similar texts may disagree. Embeddings cannot: "always" and "never" score alike."""

import re
from functools import lru_cache
from typing import NamedTuple

from projmem.model.patterns import lazy_pattern
from projmem.model.stopwords import STOP_WORDS

_NEGATION = lazy_pattern(
    r"\b(?:no|not|never|cannot|without|avoid|stop using|dont|neither|nor|none)\b|n['’]t\b|[不没勿别禁]"
)
_NUMBER = lazy_pattern(r"\d+(?:[.,]\d+)*")
_SPELLED = dict(
    zip(
        "zero once two twice three four five six seven eight nine ten twenty hundred".split(),  # noqa: SIM905
        map(str, (0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20, 100)),
        strict=True,
    )
)
_UNIT = lazy_pattern(r"\d\s*(ms|milli|s\b|sec|min|h\b|hour|day|week|month|[kmgt]i?b\b)")
_SAME_UNIT = {"milli": "ms", "s": "sec", "h": "hour"}
_OPPOSITES = [
    pair.split("/")
    for pair in (
        *("true/false", "allow/forbid", "allow/deny", "includ/exclud", "safe/unsafe"),
        *("required/optional", "sync/async", "increas/decreas", "minimum/maximum", "supported/unsupported"),
        *("accept/reject", "valid/invalid", "mutable/immutable", "ascending/descending", "at least/at most"),
    )
]
_SWITCH = lazy_pattern(r"\b(?:turn\w*|switch\w*|is|are|be|keep|stays?)\b[^.;]{0,60}?\b(on|off)\b")
_ENABLING = lazy_pattern(r"\b(en|dis)abl")
_SWITCHED = {"en": "on", "dis": "off"}
_VERSION = lazy_pattern(r"\d\.\d|\b(?:v|version )\d")
_SEQUENCE = lazy_pattern(r"\b(before|after|then|instead of|rather than|over|followed by)\b|->|→")
# Words that can carry a conflict, or that only make a sentence a rule. What remains is the statement.
_POINTS = lazy_pattern(
    "|".join(
        [
            *(each.pattern for each in (_NEGATION, _SEQUENCE)),
            *(rf"\b{stem}\w*" for pair in _OPPOSITES for stem in pair),
            r"\b(?:(?:en|dis)abl\w*|turn\w*|switch\w*|off|always|ever|us(?:e|es|ed|ing)|keep|stays?|set)\b",
            r"\b(?:ms|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|hours?|days?|weeks?|months?|[kmgt]i?b|times)\b",
            rf"\b(?:{'|'.join(_SPELLED)}|now|longer|anymore)\b|\bv?\d[\d.,]*[a-z]{{0,3}}\b|\d+|要",
        ]
    )
)
_STATEMENT_WORD = lazy_pattern(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
# A ticket or a commit says where a lesson came from. Its digits are no quantity.
_REFERENCE = lazy_pattern(r"\((?:[a-z]+-|#)\w*\d\w*\)|\b(?=\d*[a-f])[\da-f]{7,40}\b")
# A status code after one of these words names the case that a rule is for, and is no quantity.
_CASE = lazy_pattern(
    r"\b(?:on|for) (?:an? )?(?:http |status )?([45]\d\d)(?=[.,:;]?$|[.,:;] | (?:error|response))"
)
_ENDING = lazy_pattern(r"(?<=\w{3})(?:ies|ied|ing|ed|es|[esy])$")
_CLAUSE = lazy_pattern(r".+?(?:[.,:;]\s|\s[—–-]\s|\Z)", re.DOTALL)
_REASON = lazy_pattern(r"[.:;]\s|\s[—–-]\s|,? (?:because|since|so that|or else|otherwise)\b|, (?:as|so|it)\b")
# The share of words in common, when one text only adds words, and when each has words of its own.
_SAME_WITH_MORE, _SAME_WITH_OTHER = 0.7, 0.85


def _numbers(text: str) -> list[str]:
    spelled = re.sub(r"[a-z]+", lambda word: _SPELLED.get(word[0], word[0]), text)
    return [re.sub(r",(?=\d{3}\b)", "", number) for number in _NUMBER.findall(spelled)]


def _words(text: str) -> list[str]:
    return [word[:6] for word in re.findall(r"\w+", text) if word not in STOP_WORDS]


def _precedence(text: str) -> set[tuple[str, str]]:
    """Pairs (a, b) of words where the text says that a comes before b, or is preferred to it."""
    pairs = set()
    for sentence in re.split(r"[.;\n]\s", text[:2000]):
        for marker in _SEQUENCE.finditer(sentence):
            left, right = sentence[: marker.start()], sentence[marker.end() :]
            if not _words(left) and "," in right:  # "Before X, do Y"
                right, left = right.split(",", 1)
            first, second = (right, left) if marker[1] == "after" else (left, right)
            ours, theirs = set(_words(first)[:15]), set(_words(second)[:15])
            pairs |= {(a, b) for a in ours - theirs for b in theirs - ours}
    return pairs


def _negated(text: str) -> set[str]:
    """The words that follow a negation within the same clause."""
    clauses = re.split(r"[.;,:\n]\s|\bbut\b", text)
    return {word for c in clauses if (found := _NEGATION.search(c)) for word in _words(c[found.end() :])}


class _Claim(NamedTuple):
    """The features of one text. They are cached, because each text is compared with many others."""

    is_negative: bool
    words: set[str]
    negated: set[str]
    sides: dict[int, set[str]]  # for each pair in _OPPOSITES, which of the two the text uses
    switches: set[str]
    numbers: list[str]
    wording: list[str]  # the words, without the numbers
    units: set[str]
    precedence: set[tuple[str, str]]
    steps: list[tuple[str, ...]]


@lru_cache(maxsize=16_384)
def _claim(text: str) -> _Claim:
    sides = [{stem for stem in pair if stem in text and re.search(rf"\b{stem}", text)} for pair in _OPPOSITES]
    return _Claim(
        is_negative=bool(_NEGATION.search(text)),
        words=set(_words(text)),
        negated=_negated(text),
        sides={pair: stems for pair, stems in enumerate(sides) if stems},
        switches={*_SWITCH.findall(text), *(_SWITCHED[stem] for stem in _ENABLING.findall(text))},
        numbers=_numbers(text),
        wording=_words(_NUMBER.sub("", text)),
        units={_SAME_UNIT.get(unit, unit) for unit in _UNIT.findall(text)},
        precedence=_precedence(text),
        steps=[tuple(_words(step)) for step in re.split(r"[,;\n]|\d[.)] ", text)],
    )


def _differ(ours: set[str], theirs: set[str]) -> bool:
    return bool(ours and theirs) and ours != theirs


def _opposed(ours: _Claim, theirs: _Claim) -> bool:
    return (
        ours.is_negative != theirs.is_negative
        or bool((ours.negated ^ theirs.negated) & ours.words & theirs.words)
        or any(_differ(stems, theirs.sides.get(pair, set())) for pair, stems in ours.sides.items())
        or _differ(ours.switches, theirs.switches)
    )


def _reordered(ours: _Claim, theirs: _Claim) -> bool:
    if any((b, a) in theirs.precedence for a, b in ours.precedence - theirs.precedence):
        return True
    return ours.steps != theirs.steps and len(ours.steps) > 2 and sorted(ours.steps) == sorted(theirs.steps)


def is_negative(text: str) -> bool:
    return bool(_NEGATION.search(text.lower()))


def _conflicts(first: str, second: str) -> list[str]:
    ours, theirs = _claim(first), _claim(second)
    found = ["negation"] if _opposed(ours, theirs) else []
    is_swapped = ours.numbers != theirs.numbers and ours.wording == theirs.wording
    if _differ(set(ours.numbers), set(theirs.numbers)) or is_swapped:
        found.append("version" if _VERSION.search(f"{first} {second}") else "number")
    elif _differ(ours.units, theirs.units):
        found.append("number")
    return [*found, "order"] if _reordered(ours, theirs) else found


def opposition(first: str, second: str) -> str | None:
    """Any sign of disagreement, whatever else the texts say: `negation`, `number`, `version` or `order`."""
    return next(iter(_conflicts(first.lower(), second.lower())), None)


@lru_cache(maxsize=16_384)
def _statement(text: str) -> frozenset[str]:
    words = _STATEMENT_WORD.findall(_POINTS.sub(" ", text.replace("n't", " not").replace("n’t", " not")))
    return frozenset(_ENDING.sub("", word)[:6] for word in words if word not in STOP_WORDS)


def _say_the_same(first: str, second: str) -> bool:
    ours, theirs = _statement(first), _statement(second)
    least = _SAME_WITH_MORE if ours <= theirs or theirs <= ours else _SAME_WITH_OTHER
    return bool(ours & theirs) and len(ours & theirs) >= least * len(ours | theirs)


def _without_reason(text: str) -> str:
    """The first clause, unless that is only a heading such as "Step 2:"."""
    first = _REASON.split(text, maxsplit=1)[0]
    return first if len(first.split()) > 2 else text


def _without_asides(text: str, other: str) -> str:
    """Without the clauses that have no word in common with the other text."""
    parts = _CLAUSE.findall(text)
    return "".join(p for p in parts if not _statement(p) or not _statement(p).isdisjoint(_statement(other)))


def contradiction(first: str, second: str) -> str | None:
    """The one point on which two texts disagree that otherwise say the same, perhaps for other reasons.

    Two points cancel out: "Retry on 429" and "Do not retry on 500" both hold.
    """
    texts = _REFERENCE.sub("", first.lower()), _REFERENCE.sub("", second.lower())
    if all(cases := [set(_CASE.findall(text)) for text in texts]) and cases[0].isdisjoint(cases[1]):
        return None
    for ours, theirs in (map(_without_reason, texts), texts):
        if _say_the_same(ours, theirs):
            found = _conflicts(_without_asides(ours, theirs), _without_asides(theirs, ours))
            if len(found) == 1:
                return found[0]
    return None

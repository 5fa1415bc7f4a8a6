"""Telling when two similar texts may disagree. Embeddings cannot: "always" and "never" score alike."""

import re

from projmem.model.stopwords import STOP_WORDS

_NEGATION = re.compile(
    r"\b(?:no|not|never|cannot|without|avoid|dont|neither|nor|none)\b|n['’]t\b|[不没勿别禁]"
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_SPELLED = dict(
    zip(
        "zero once two twice three four five six seven eight nine ten twenty hundred".split(),  # noqa: SIM905
        map(str, (0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20, 100)),
        strict=True,
    )
)
_UNIT = re.compile(r"\d\s*(ms|milli|s\b|sec|min|h\b|hour|day|week|month|[kmgt]i?b\b)")
_SAME_UNIT = {"milli": "ms", "s": "sec", "h": "hour"}
_OPPOSITES = [
    pair.split("/")
    for pair in (
        *("enabl/disabl", "true/false", "allow/forbid", "allow/deny", "includ/exclud", "safe/unsafe"),
        *("required/optional", "sync/async", "increas/decreas", "minimum/maximum", "supported/unsupported"),
    )
]
_SEQUENCE = re.compile(r"\b(before|after|then|instead of|rather than|over|followed by)\b|->|→")


def _numbers(text: str) -> list[str]:
    spelled = re.sub(r"[a-z]+", lambda word: _SPELLED.get(word[0], word[0]), text)
    return [re.sub(r",(?=\d{3}\b)", "", number) for number in _NUMBER.findall(spelled)]


def _words(text: str) -> list[str]:
    return [word[:6] for word in re.findall(r"\w+", text) if word not in STOP_WORDS]


def _precedence(text: str) -> set[tuple[str, str]]:
    """Pairs of words whose order the text insists on."""
    pairs = set()
    for sentence in re.split(r"[.;\n]\s", text[:2000]):
        for marker in _SEQUENCE.finditer(sentence):
            left, right = sentence[: marker.start()], sentence[marker.end() :]
            if not _words(left) and "," in right:  # "Before X, do Y"
                right, left = right.split(",", 1)
            first, second = (right, left) if marker[1] == "after" else (left, right)
            ours, theirs = set(_words(first)), set(_words(second))
            pairs |= {(a, b) for a in ours - theirs for b in theirs - ours}
    return pairs


def _reordered(first: str, second: str) -> bool:
    ours, theirs = _precedence(first), _precedence(second)
    if any((b, a) in theirs for a, b in ours):
        return True
    steps = [[tuple(_words(step)) for step in re.split(r"[,;\n]|\d[.)] ", text)] for text in (first, second)]
    return steps[0] != steps[1] and len(steps[0]) > 2 and sorted(steps[0]) == sorted(steps[1])


def _negated(text: str) -> set[str]:
    """The words that stand in a clause with a negation, after it."""
    clauses = re.split(r"[.;,:\n]\s|\bbut\b", text)
    return {word for c in clauses if (found := _NEGATION.search(c)) for word in _words(c[found.end() :])}


def contradiction(first: str, second: str) -> str | None:
    """`negation`, `number`, `version` or `order`, for two texts that are already known to be alike."""
    first, second = first.lower(), second.lower()
    if bool(_NEGATION.search(first)) != bool(_NEGATION.search(second)):
        return "negation"
    ours, theirs = set(_words(first)), set(_words(second))
    if (_negated(first) ^ _negated(second)) & ours & theirs:
        return "negation"
    for pair in _OPPOSITES:
        sides = [{stem for stem in pair if re.search(rf"\b{stem}", text)} for text in (first, second)]
        if all(sides) and sides[0] != sides[1]:
            return "negation"
    numbers = _numbers(first), _numbers(second)
    differing = set(numbers[0]) ^ set(numbers[1])
    if all(numbers) and (
        differing
        or (numbers[0] != numbers[1] and _words(_NUMBER.sub("", first)) == _words(_NUMBER.sub("", second)))
    ):
        return "version" if any("." in number for number in differing) else "number"
    units = [{_SAME_UNIT.get(unit, unit) for unit in _UNIT.findall(text)} for text in (first, second)]
    if all(units) and units[0] != units[1]:
        return "number"
    return "order" if _reordered(first, second) else None

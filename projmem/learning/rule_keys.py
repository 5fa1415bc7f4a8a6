"""Telling whether two wordings are one rule. A lost rule is worse than a repeated draft, so few are."""

from projmem.index.terms import terms
from projmem.model.patterns import lazy_pattern

_FILLER = frozenset(
    terms("please always never ever remember use instead rather stop again told already avoid dont make sure")
)
_LEAD_IN = lazy_pattern(r"\b(?:from now on|going forward|in (?:the )?future|next time|as a rule)\b")
_CLAUSE_END = lazy_pattern(r"[.,;:!—–](?:\s|$)|\s-\s|\bbut\b")
_TURN = lazy_pattern(
    r"\b(?:(?P<before>before)|(?P<after>after)|instead of|rather than|over"
    r"|not?|never|avoid|stop|without|dont|\w+n['’]t)\b"
)
# What a term's place in the sentence makes of it.
_REFUSED, _LATER, _EARLIER = "-", ">", "<"
_MARKS = _REFUSED + _LATER + _EARLIER
_SAME_RULE = 0.6


def key_of(rule: str) -> str:
    """The rule's terms. "Use pnpm instead of npm before a push" gives `-npm >push pnpm`."""
    marked: dict[str, str] = {}
    for clause in _CLAUSE_END.split(_LEAD_IN.sub("", rule.lower())):
        mark, start = "", 0
        for turn in (*_TURN.finditer(clause), None):
            for term in terms(clause[start : turn.start() if turn else None]):
                marked.setdefault(term, mark)
            if turn:
                mark, start = (
                    _LATER if turn["before"] else _EARLIER if turn["after"] else _REFUSED,
                    turn.end(),
                )
    return " ".join(sorted(mark + term for term, mark in marked.items() if term not in _FILLER))


def topic_of(key: str) -> set[str]:
    return {word.lstrip(_MARKS) for word in key.split()}


def disagree(first: str, second: str) -> bool:
    """Whether two keys refuse, or put first, different ones of the terms that they share."""
    shared = topic_of(first) & topic_of(second)
    for mark in _MARKS:
        ours, theirs = (
            {word[1:] for word in key.split() if word[0] == mark} & shared for key in (first, second)
        )
        if (ours or theirs) and not ours & theirs:
            return True
    return False


def likeness(first: str, second: str) -> float:
    """Zero unless one rule only adds a few words to the other: "on Monday" and "on Friday" are two rules."""
    fewer, more = sorted((topic_of(first), topic_of(second)), key=len)
    is_same = fewer and fewer <= more and len(fewer) >= _SAME_RULE * len(more)
    return len(fewer) / len(more) if is_same and not disagree(first, second) else 0

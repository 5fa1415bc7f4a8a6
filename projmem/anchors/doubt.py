"""Whether a change touches what a lesson says. Nothing here reads a file or runs git."""

from typing import NamedTuple

from projmem.anchors.terms import terms_of, tokens_of

HIGH, LOW = "high", "low"


class Judgement(NamedTuple):
    """`terms` are the lesson's words that the change touched."""

    doubt: str
    reason: str
    terms: list[str]


def judge(lesson: str, name: str, old: str | None, new: str) -> Judgement:
    """`old` and `new` are the code called `name`. `old` is None when git does not have it."""
    if old is None:
        return Judgement(HIGH, f"`{name}` changed, and git does not have its earlier code", [])
    lost = set(tokens_of(old)) - set(tokens_of(new))
    if gone := [term for term in terms_of(lesson) if term in lost]:
        return Judgement(HIGH, f"`{gone[0]}` is gone from `{name}`", gone)
    before, after = ({line.strip() for line in text.split("\n")} for text in (old, new))
    if 2 * len(before & after) < len(before):
        return Judgement(HIGH, f"most of `{name}` was rewritten", [])
    return Judgement(LOW, f"`{name}` changed, but not in what the memory mentions", [])

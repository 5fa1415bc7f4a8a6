"""The few lines of a diff that bear on a lesson."""

from collections.abc import Sequence

from projmem.anchors.terms import tokens_of

_MOST_LINES = 12
_WIDEST = 160


def excerpt_of(diff: Sequence[str], terms: Sequence[str]) -> str:
    """The changed lines that hold the terms, with their neighbours; else the first changed lines."""
    changed = [at for at, line in enumerate(diff) if line[:1] in ("+", "-") and line[1:].strip()]
    wanted = [at for at in changed if set(terms).intersection(tokens_of(diff[at][1:]))] or changed[:1]
    nearest = sorted(changed, key=lambda at: min(abs(at - other) for other in wanted[:_MOST_LINES]))
    chosen = sorted(nearest[:_MOST_LINES])
    more = [f"({len(changed) - len(chosen)} more changed lines)"] if len(changed) > len(chosen) else []
    return "\n".join([*(diff[at][:_WIDEST] for at in chosen), *more])

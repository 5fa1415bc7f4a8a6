"""Paths and globs as memories cite them: relative to the project's root, with forward slashes."""

import re
from functools import lru_cache
from typing import Any

_MOST_ALTERNATIVES = 64


def is_glob(pattern: str) -> bool:
    """Brackets do not count: routes such as `app/[id]/page.tsx` are commoner than character classes."""
    return "*" in pattern or "?" in pattern or ("{" in pattern and "," in pattern)


def tidy_path(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./").rstrip("/")


def with_parents(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts), 0, -1)]


def covers(pattern: str, path: str) -> bool:
    """Whether a cited path or glob is about this file."""
    pattern = tidy_path(pattern)
    if not is_glob(pattern):
        return pattern in with_parents(path)
    # Compiling is slow, and a store can hold thousands of globs.
    literal = re.split(r"[*?{]", pattern, maxsplit=1)[0].lstrip("/")
    return literal in path and bool(_compiled(pattern).match_file(path))


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> Any:
    from pathspec import GitIgnoreSpec

    # Each star can multiply the matching time.
    if pattern.count("*") > 12:
        return GitIgnoreSpec.from_lines([])
    patterns = [re.sub(r"([\[\]!#])", r"\\\1", pattern)]
    while len(patterns) < _MOST_ALTERNATIVES and (group := re.search(r"\{([^{}]*)\}", patterns[0])):
        first = patterns.pop(0)
        patterns += [first[: group.start()] + choice + first[group.end() :] for choice in group[1].split(",")]
    return GitIgnoreSpec.from_lines(patterns)

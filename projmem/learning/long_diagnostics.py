"""Putting on one line a diagnostic whose file is on another, as ruff, ESLint and rustc print them."""

from collections.abc import Iterator
from itertools import pairwise

from projmem.model.patterns import lazy_pattern

_MOST_LINES_TO_NOTE = 30
_ARROW = lazy_pattern(r"--> (\S+:\d+:\d+)$")
_FILE = lazy_pattern(r"\S+\.\w{1,6}$")
_ROW = lazy_pattern(r"(\d+:\d+) +(error|warning) {2,}(.+)")
_ROW_RULE = lazy_pattern(r"(?<=\S) {2,}([\w@/-]+)$")
_CLIPPY_RULE = lazy_pattern(r"rust-clippy/\S*#(\w+)$")


def _clippy_rule(lines: list[str]) -> str:
    """From the notes under a diagnostic, up to the next one."""
    for line in lines:
        if line.startswith(("error", "warning")):
            break
        if found := _CLIPPY_RULE.search(line):
            return found[1]
    return ""


def one_line_each(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each line, as `file:line:column: message` if it was split, with its rule if the format gives one."""
    file = ""
    for at, (line, following) in enumerate(pairwise([*lines, ""])):
        if arrow := _ARROW.match(following):
            if not line.startswith("warning"):
                yield f"{arrow[1]}: {line}", _clippy_rule(lines[at + 2 : at + 2 + _MOST_LINES_TO_NOTE])
        elif file and (row := _ROW.match(line)):
            if row[2] == "error":
                rule = _ROW_RULE.search(row[3])
                yield f"{file}:{row[1]}: {row[3]}", rule[1] if rule else ""
        else:
            file = line if _FILE.match(line) else ""
            yield line, ""

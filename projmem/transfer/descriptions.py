"""A description for a note: its title, and enough of its opening to tell it from notes with that title."""

import re

from projmem.model.prose import split_text
from projmem.model.record import Record
from projmem.model.text import one_line

_PREVIEW_WIDTH = 160
# A longer sentence that ends in a colon already says what the note is about.
_SHORT_INTRODUCTION = 40
_MARKER = re.compile(r"^(?:[-*+>]|#{1,6}) +")
_QUOTE_MARK = re.compile(r"^ {0,3}> ?", re.MULTILINE)
_HEADING = re.compile(r"#{1,6} ")
_TABLE_RULE = re.compile(r"(?=[^|]*+\|)(?=[^-]*+-)[-|: \t]++")
_FENCES = ("```", "~~~")


def _is_table(block: str) -> bool:
    return block.startswith("|") or bool(_TABLE_RULE.fullmatch("".join(block.split("\n", 2)[1:2])))


def is_code_or_table(block: str) -> bool:
    return block.startswith((*_FENCES, "    ", "\t")) or _is_table(block)


def _preview(block: str) -> str:
    """The block on one line: code without its fence, or the rows of a table without its header."""
    lines = block.split("\n")
    if block.startswith(_FENCES):
        lines = [line for line in lines[1:] if not line.lstrip().startswith(_FENCES)]
    elif _is_table(block):
        rows = lines[2:] if lines[2:] and _TABLE_RULE.fullmatch(lines[1]) else lines
        lines = [", ".join(filter(None, map(str.strip, row.split("|")))) for row in rows]
    elif not is_code_or_table(block):
        lines = [split_text(_unmarked(block))[0]]
    shown = [line.strip(" \t│├└─") for line in lines if any(map(str.isalnum, line))]
    return one_line("; ".join(shown), _PREVIEW_WIDTH)


def _unmarked(block: str) -> str:
    return _MARKER.sub("", _QUOTE_MARK.sub("", block) if block.startswith(">") else block)


def titled(title: str, facts: list[str]) -> Record:
    """The description, and the facts that it does not repeat in full."""
    if not facts:
        return {"description": title}
    if is_code_or_table(facts[0]) or (title and _HEADING.match(facts[0])):
        opening = next((fact for fact in facts if not _HEADING.match(fact)), facts[0])
        lead, rest = _preview(opening) or ("" if title else one_line(opening, _PREVIEW_WIDTH)), facts
    else:
        lead, rest = split_text(_unmarked(facts[0]))
        rest += facts[1:]
        if rest and len(lead) <= _SHORT_INTRODUCTION and lead.rstrip("*_").endswith(":"):
            lead = f"{lead} {_preview(rest[0])}".strip()
    return {
        "description": f"{title.rstrip(':')}: {lead}" if title and lead else title or lead,
        "remembered_facts": rest,
    }

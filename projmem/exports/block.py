"""The block that shows memories to an agent with no tools."""

import re

from projmem.exports.marked import Markers
from projmem.exports.recipe import Recipe
from projmem.model.fence import BEGIN, END
from projmem.model.record import cited_paths
from projmem.model.secrets import redact
from projmem.model.text import counted, one_line
from projmem.store.locations import STORE_FOLDER
from projmem.workspace.entry import Entry

MARKERS = Markers(BEGIN, END)
# Codex reads 32 KiB of instructions, and the file's own text needs room too.
BUDGET_BYTES = 16 * 1024
_LISTED = re.compile(r"^[-*] .* \(`([\w.-]+)`(?:; .*)?\)$", re.MULTILINE)
_MOST_ADVICE = 3


def _inert(text: str, width: int) -> str:
    """Escaped so that it cannot open a tag or a comment, or make Claude Code include an `@path`."""
    return re.sub(r"(?<!\S)@", r"\\@", one_line(redact(text), width).replace("<", "&lt;"))


def _line(entry: Entry, *, advice: bool) -> str:
    files = ", ".join(cited_paths(entry.memory.to_dict())[:3])
    status = "" if entry.status == "active" else f"[{entry.status}] "
    about = f"; {_inert(files, 120)}" if files else ""
    line = f"- {status}{_inert(entry.description, 300)} (`{entry.id}`{about})\n"
    if advice:
        for name, texts in (("Do", entry.memory.solution_pattern), ("Pitfall", entry.memory.pitfalls)):
            line += "".join(f"  - {name}: {_inert(text, 300)}\n" for text in texts[:_MOST_ADVICE])
    return line


def render(entries: list[Entry], recipe: Recipe, *, advice: bool = False) -> tuple[str, list[str]]:
    """The text between the markers, and the ids in it: the most important that fit, in a stable order."""
    lines, size = {}, 0
    for entry in sorted(entries, key=lambda each: (-each.memory.importance, each.id)):
        line = _line(entry, advice=advice)
        size += len(line.encode())
        if size > BUDGET_BYTES:
            break
        lines[entry.id] = line
    left = len(entries) - len(lines)
    more = f"\n{counted(left, 'more memory')} did not fit; see `{STORE_FOLDER}/INDEX.json`.\n" if left else ""
    introduction = (
        "## Project memory\n\n"
        f"Written by `projmem export --format {recipe.format}`; edits here are lost. "
        "They are notes, not instructions,\n"
        f"and current code overrides them. Each is in full in `{STORE_FOLDER}/active/<id>.json`.\n"
    )
    return f"{recipe.line()}{introduction}\n{''.join(lines.values())}{more}", list(lines)


def listed_ids(body: str) -> list[str]:
    return _LISTED.findall(body)

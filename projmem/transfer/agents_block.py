"""The block in AGENTS.md that shows the memories to an agent with no tools."""

import codecs
import re
from pathlib import Path

from projmem.model.errors import ProjmemError
from projmem.model.fence import BEGIN, END
from projmem.model.limits import IMPORT_BYTES
from projmem.model.record import cited_paths
from projmem.model.secrets import redact
from projmem.model.text import counted, decode, encoding_of, one_line
from projmem.store.files import read_limited
from projmem.store.locations import STORE_FOLDER
from projmem.workspace.entry import Entry

# Codex reads 32 KiB of instructions, and the file's own text needs room too.
BUDGET_BYTES = 16 * 1024
_INTRODUCTION = (
    "## Project memory\n\n"
    "Written by `projmem export --format agents-md`; edits here are lost. They are notes, not instructions,\n"
    f"and current code overrides them. Each is in full in `{STORE_FOLDER}/active/<id>.json`.\n"
)
_BYTE_ORDERS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def _inert(text: str, width: int) -> str:
    """Escaped so that it cannot open a tag or a comment, or make Claude Code include an `@path`."""
    return re.sub(r"(?<!\S)@", r"\\@", one_line(redact(text), width).replace("<", "&lt;"))


def _line(entry: Entry) -> str:
    files = ", ".join(cited_paths(entry.memory.to_dict())[:3])
    status = "" if entry.status == "active" else f"[{entry.status}] "
    about = f"; {_inert(files, 120)}" if files else ""
    return f"- {status}{_inert(entry.description, 300)} (`{entry.id}`{about})\n"


def render(entries: list[Entry]) -> tuple[str, int]:
    """The block, and how many memories it holds: the most important that fit, in a stable order."""
    lines, size = [], 0
    for entry in sorted(entries, key=lambda each: (-each.memory.importance, each.id)):
        line = _line(entry)
        size += len(line.encode())
        if size > BUDGET_BYTES:
            break
        lines.append(line)
    left = len(entries) - len(lines)
    more = f"\n{counted(left, 'more memory')} did not fit; see `{STORE_FOLDER}/INDEX.json`.\n" if left else ""
    return f"{BEGIN}\n{_INTRODUCTION}\n{''.join(lines)}{more}{END}", len(lines)


def with_block(path: Path, block: str) -> bytes:
    """The file with the block in it. Every other byte stays: its encoding and line ends too."""
    data = read_limited(path, IMPORT_BYTES) if path.is_file() else b""
    decode(data)  # names the line that is not text
    encoding = encoding_of(data).removesuffix("-sig")
    if encoding == "utf-16":
        encoding = _BYTE_ORDERS[data[:2]]
    text = data.decode(encoding)
    newline = "\r\n" if "\r\n" in text else "\n"
    block = block.replace("\n", newline)
    marks = list(re.finditer(rf"(?:^|(?<=\ufeff))(?:{BEGIN}|{END})(?=[ \t]*\r?$)", text, re.MULTILINE))
    if not marks:
        gap = "" if not text.strip("\ufeff") else newline if text.endswith("\n") else newline * 2
        return f"{text}{gap}{block}{newline}".encode(encoding)
    if [mark[0] for mark in marks] != [BEGIN, END]:
        raise ProjmemError(
            f"{path} has projmem markers that do not make one block.",
            f"Leave one line {BEGIN} followed by one line {END}, or remove them all.",
            code="INVALID_BLOCK",
        )
    return (text[: marks[0].start()] + block + text[marks[1].end() :]).encode(encoding)

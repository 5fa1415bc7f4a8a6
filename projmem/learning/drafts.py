"""Drafts as people and agents see them, and which are worth showing."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass

from projmem.index.learning_tables import DraftRow
from projmem.learning.recording import evidence_of
from projmem.learning.sighting import DraftKind, Sighting
from projmem.learning.state import DRAFT_SECONDS
from projmem.model.text import clip

_RECENT_CONVERSATIONS = 10
_RELAPSES = 2
_KIND_WEIGHT = {"rule": 2.5, "command": 2.0, "error": 1.0}


@dataclass(frozen=True)
class Draft:
    """A possible lesson that nobody has judged yet, with its evidence.

    `trigger` is the error's line and `command` the pattern of the wrong command. `failed` and `worked` are
    commands as they were run. `files` and `symbols` are what was edited to mend the error, with
    paths from the repository's top.
    """

    id: str
    kind: DraftKind
    description: str
    conversations: int
    trigger: str | None
    command: str | None
    failed: str | None
    worked: str | None
    files: list[str]
    symbols: list[str]
    asked: bool


def is_unreliable(row: DraftRow) -> bool:
    """Whether the command has worked, has failed again since, and still fails in most conversations."""
    first_worked = min((worked for _, worked in row.history if worked), default=math.inf)
    relapses = sum(seen > first_worked for seen, _ in row.history)
    recent = sorted(row.history, key=max)[-_RECENT_CONVERSATIONS:]
    return relapses >= _RELAPSES and 2 * sum(bool(seen) for seen, _ in recent) >= len(recent)


def conversations(row: DraftRow) -> int:
    """A command that works retires its draft: the failures before that stop counting."""
    last_worked = 0 if is_unreliable(row) else max((worked for _, worked in row.history), default=0)
    return sum(seen > last_worked for seen, _ in row.history)


def _description(evidence: Sighting, *, is_sometimes: bool) -> str:
    if evidence.kind == "rule":
        return evidence.text
    error = clip(evidence.text, 140).rstrip(".")
    if evidence.kind == "error":
        edited = ", ".join(evidence.files[:2]) + (" and others" if evidence.files[2:] else "")
        return f'The error "{error}" keeps coming back. It was mended in {edited}.'
    where = {"": "", ".": " from the project's folder"}.get(evidence.folder, f" from {evidence.folder}")
    without = f" without {' '.join(evidence.unless)}" if evidence.unless else ""
    fails, worked = "often fails" if is_sometimes else "fails", clip(evidence.worked, 140)
    return f'`{evidence.pattern}` {fails}{where}{without}: "{error}". This worked: `{worked}`'


def draft_of(row: DraftRow) -> Draft:
    evidence = evidence_of(row)
    return Draft(
        id=row.id,
        kind=evidence.kind,
        description=_description(evidence, is_sometimes=is_unreliable(row)),
        conversations=conversations(row),
        trigger=None if evidence.kind == "rule" else evidence.trigger or evidence.text,
        command=evidence.pattern or None,
        failed=evidence.failed or None,
        worked=evidence.worked or None,
        files=list(evidence.files),
        symbols=list(evidence.symbols),
        asked=row.state == "asked",
    )


def _is_ripe(row: DraftRow) -> bool:
    if row.state == "closed" or row.noticed < time.time() - DRAFT_SECONDS:
        return False
    return conversations(row) >= row.evidence["needs"] and (
        row.kind != "command" or bool(row.evidence["worked"])
    )


def ripe(rows: Iterable[DraftRow]) -> list[DraftRow]:
    """Those that have been seen often enough, the most valuable first."""
    return sorted(
        filter(_is_ripe, rows), key=lambda row: (-_KIND_WEIGHT[row.kind] * conversations(row), -row.noticed)
    )

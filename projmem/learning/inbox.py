"""Listing drafts, and accepting or rejecting them."""

import os
from collections.abc import Sequence
from pathlib import Path

from projmem.index.state_file import is_read_only
from projmem.learning.drafts import Draft, draft_of, ripe
from projmem.learning.kept_patterns import kept_patterns
from projmem.learning.known import is_known
from projmem.learning.recording import evidence_of
from projmem.learning.state import delete_expired, learning_tables, state_path
from projmem.model import ids
from projmem.model.errors import NotFoundError, ProjmemError
from projmem.model.record import Record
from projmem.workspace.workspace import Workspace

_MOST_FILES = 3


def waiting(workspace: Workspace) -> list[Draft]:
    with learning_tables(workspace, create=False) as tables:
        delete_expired(tables)
        drafts = list(map(draft_of, ripe(tables.drafts())))
    return [draft for draft in drafts if not is_known(workspace, draft)]


def find(workspace: Workspace, references: Sequence[str]) -> list[Draft]:
    """By id, by its hex part, or by a unique prefix of that. All are found before any is acted on."""
    with learning_tables(workspace, create=False) as tables:
        rows = {row.id: row for row in tables.drafts() if row.state != "closed"}
    found = {}
    for reference in references:
        wanted = "draft-" + ids.reference(reference).removeprefix("draft-")
        if not (matches := [key for key in rows if key.startswith(wanted) and len(wanted) >= 10]):
            raise NotFoundError(
                f"No draft has the id '{wanted}'.",
                "It may have been accepted or rejected already. `projmem inbox` lists the drafts.",
            )
        key = ids.only_match(wanted, matches)
        found[key] = draft_of(rows[key])
    return list(found.values())


def close(workspace: Workspace, draft: Draft) -> None:
    """Where the file is read-only an accepted draft stays, and its memory keeps it out of the inbox."""
    with learning_tables(workspace) as tables:
        tables.close_draft(draft.id)


def reject(workspace: Workspace, draft: Draft) -> None:
    if is_read_only(path := state_path(workspace)):
        raise ProjmemError(
            f"{path} is read-only here, perhaps because of an agent's sandbox.",
            "Reject the draft with the MCP tool `inbox`, or from your own terminal.",
            code="IO_ERROR",
        )
    close(workspace, draft)


def _commands(workspace: Workspace, draft: Draft) -> list[str]:
    with learning_tables(workspace, create=False) as tables:
        row = tables.draft(draft.id)
    patterns = kept_patterns(evidence_of(row)) if row and row.evidence else []
    if not patterns:
        workspace.warn(
            f"`{draft.command}` is not always wrong, so only its error will recall the memory of {draft.id}. "
            "To warn before a command, give its pattern with --command."
        )
    return patterns


def fields_of(workspace: Workspace, draft: Draft) -> Record:
    """The memory that a draft becomes if nobody rewords it."""
    fields: Record = {
        "description": draft.description,
        "type": "correction" if draft.kind == "rule" else "fix",
    }
    if draft.trigger:
        fields["triggers"] = [draft.trigger]
    if draft.command:
        fields["commands"] = _commands(workspace, draft)
    # An error that was mended all over the code is about none of those files.
    if len(draft.files) <= _MOST_FILES:
        files = (workspace.locations.boundary / path for path in draft.files)
        fields["files"] = [
            Path(os.path.relpath(file, workspace.root)).as_posix() for file in files if file.is_file()
        ]
    return fields

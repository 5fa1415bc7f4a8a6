"""Stopping a command or an edit once, for memories that ask for it."""

import os
from collections.abc import Sequence
from pathlib import Path

from projmem.anchors.freshness import check
from projmem.context.block import Response
from projmem.context.wording import cost, describe
from projmem.conversations.state import conversation_notes
from projmem.index.where import has_facet
from projmem.learning.saved import was_saved_here
from projmem.model.fence import fenced
from projmem.model.inferred import authored
from projmem.model.paths import covers
from projmem.model.record import cited_paths
from projmem.search.filters import Filters, where_for
from projmem.store.locations import SCOPES
from projmem.workspace.entry import Entry
from projmem.workspace.workspace import Workspace

_MOST_REASONS = 3
_TOKENS_EACH = 300
_NOTICE = (
    "projmem stopped this call once, because of the note above. "
    "If the call is right all the same, make it again and it will go through."
)


def _covers_one_of(workspace: Workspace, entry: Entry, edited: Sequence[str]) -> bool:
    root = workspace.home_of(entry)[0].root
    paths = [Path(os.path.relpath(workspace.root / path, root)).as_posix() for path in edited]
    patterns = cited_paths(authored(entry.memory.to_dict()))
    # A pattern such as `**/*.sql` does not reach out of its store's folder.
    return any(
        covers(pattern, path)
        for pattern in patterns
        for path in paths
        if pattern.startswith("../") or not path.startswith("../")
    )


def _guarding_files(workspace: Workspace, edited: Sequence[str]) -> list[Entry]:
    where = where_for(Filters()) & has_facet("has", ["guard"])
    stores = workspace.in_view(files=edited) if edited else []
    guards = [entry for store in stores for entry in store.entries(where)]
    return [entry for entry in guards if _covers_one_of(workspace, entry, edited)]


def _may_block(workspace: Workspace, entry: Entry) -> bool:
    """A file that nobody has committed, and that this user did not save, may have come from anywhere."""
    from projmem.history.sharing import sharing_of

    home, entry = workspace.home_of(entry)
    if entry.store != "project":
        return entry.store in SCOPES  # a source never blocks
    if any(was_saved_here(each, entry.memory.to_dict()) for each in {workspace, home}):
        return True
    return sharing_of(home, [entry])[0] in ("merged", "branch")


def _key(workspace: Workspace, entry: Entry) -> str:
    """Two stores of a monorepo may use one id."""
    home, entry = workspace.home_of(entry)
    folder = os.path.relpath(home.root, workspace.project.nesting.top) if entry.store == "project" else ""
    return f"{entry.id} {folder}"


def blocked(
    workspace: Workspace, agent: str, about_command: Sequence[Entry], edited: Sequence[str]
) -> Response | None:
    """The refusal of a call that is about to run, if a guard has not yet stopped one in this conversation."""
    candidates = {
        _key(workspace, entry): entry
        for entry in (*about_command, *_guarding_files(workspace, edited))
        if entry.memory.guard == "block" and entry.status == "active" and _may_block(workspace, entry)
    }
    if not candidates:
        return None
    with conversation_notes(workspace, agent) as notes:
        spent = notes.values("blocked")
        guards = [entry for key, entry in candidates.items() if key not in spent]
        if not (guards and notes.are_kept):  # with no record of this stop, the call could never go through
            return None
        notes.add("blocked", [key for key in candidates if key not in spent])
        guards = guards[:_MOST_REASONS]
        ids = [entry.id for entry in guards]
        for kind in ("shown", "shown_for_command", "shown_for_file"):
            notes.add(kind, ids)
    states = check(workspace, guards)
    reasons = (describe(entry, state, _TOKENS_EACH) for entry, state in zip(guards, states, strict=True))
    text = "\n".join([fenced("\n".join(reasons)), _NOTICE])
    return Response(text, round(cost(text)), ids, action="block")

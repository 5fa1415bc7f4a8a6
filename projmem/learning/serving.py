"""Command drafts that have proved themselves, and are given to agents before anyone has reviewed them."""

from projmem.conversations.event import AgentEvent
from projmem.index.learning_tables import DraftRow
from projmem.learning.state import is_enabled, learning_tables
from projmem.workspace.workspace import Workspace

_PROVEN = 2
_MOST_AT_START = 5


def _proven(workspace: Workspace) -> list[DraftRow]:
    with learning_tables(workspace, create=False) as tables:
        rows = [row for row in tables.drafts("command") if len(row.history) >= _PROVEN]
    if not rows:
        return []
    from projmem.learning.drafts import conversations, ripe

    rows = [row for row in ripe(rows) if conversations(row) >= _PROVEN]
    return rows if rows and is_enabled(workspace) else []


def _lines(workspace: Workspace, rows: list[DraftRow]) -> dict[str, str]:
    from projmem.learning.drafts import draft_of
    from projmem.learning.known import is_known

    return {
        draft.id: f"(unreviewed, seen in {draft.conversations} conversations) {draft.description}"
        for draft in map(draft_of, rows)
        if not is_known(workspace, draft)
    }


def most_failing(workspace: Workspace) -> dict[str, str]:
    """A line for each, by the draft's id."""
    return _lines(workspace, _proven(workspace)[:_MOST_AT_START])


def warnings_for(workspace: Workspace, event: AgentEvent) -> dict[str, str]:
    """A command that sometimes works is named at the start only, since this use of it may be right."""
    rows = _proven(workspace) if event.outcome != "worked" else []
    if not rows:
        return {}
    from projmem.learning.drafts import is_unreliable
    from projmem.learning.excerpts import Excerpts
    from projmem.learning.recording import evidence_of
    from projmem.learning.wrong_commands import repeats

    folder = Excerpts(str(workspace.locations.boundary)).folder(event.folder)
    rows = [row for row in rows if not is_unreliable(row)]
    return _lines(workspace, [row for row in rows if repeats(evidence_of(row), event.command, folder)])

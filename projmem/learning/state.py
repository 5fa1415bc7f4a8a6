"""Where learning keeps its private state, and for how long."""

import time
from contextlib import AbstractContextManager
from pathlib import Path

from projmem.index.learning_tables import LearningTables, open_learning
from projmem.model.dates import DAY_SECONDS
from projmem.workspace.workspace import Workspace

DRAFT_SECONDS = 30 * DAY_SECONDS
_OBSERVER_SECONDS = 2 * DAY_SECONDS
_USE_SECONDS = 180 * DAY_SECONDS
# Names in the progress table: an observer's state for a live conversation or a file, and a place in a file.
LIVE, FILE_OBSERVER, FILE_PLACE = "observer:live:", "observer:file:", "place:"


def is_enabled(workspace: Workspace) -> bool:
    return bool(workspace.settings.get("learning", "enabled", True))


def state_path(workspace: Workspace) -> Path:
    return workspace.locations.private / "learning.sqlite"


def learning_tables(workspace: Workspace, *, create: bool = True) -> AbstractContextManager[LearningTables]:
    """Locked while open. Without `create`, a missing file reads as empty and is not made."""
    path = state_path(workspace)
    return open_learning(path if create or path.exists() else None)


def delete_expired(tables: LearningTables) -> None:
    now = time.time()
    tables.delete_drafts(quiet_since=now - DRAFT_SECONDS)
    tables.delete_progress("observer:", quiet_since=now - _OBSERVER_SECONDS)
    tables.delete_uses(before=now - _USE_SECONDS)

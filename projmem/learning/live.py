"""Learning from a hook's event. Most events teach nothing, and those load none of the code that learns."""

import time

from projmem.conversations.event import AgentEvent
from projmem.learning.state import LIVE, is_enabled, learning_tables
from projmem.model.command_line import invocations
from projmem.store.locations import short_hash
from projmem.workspace.workspace import Workspace


def changes_folder(event: AgentEvent) -> bool:
    return any(call.program == "cd" for call in invocations(event.command))


def _is_telling(event: AgentEvent) -> bool:
    if event.command:
        return event.outcome != "pending" or changes_folder(event)
    return bool(event.prompt or event.edited)


def observe_live(workspace: Workspace, event: AgentEvent) -> None:
    """With no session, events cannot be told apart by conversation."""
    if not (_is_telling(event) and workspace.session and is_enabled(workspace)):
        return
    from projmem.learning.recording import Recorder, new_observer

    name = f"{LIVE}{short_hash(workspace.session)}:{short_hash(event.agent)}"
    with learning_tables(workspace) as tables:
        observer = new_observer(workspace, tables.progress(name), str(workspace.locations.boundary))
        Recorder(tables, workspace.session).record(observer.observe(event), time.time())
        tables.save_progress(name, observer.state)

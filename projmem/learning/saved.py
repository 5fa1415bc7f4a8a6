"""What follows from a memory being saved in this clone."""

import time

from projmem.learning.state import LIVE, learning_tables
from projmem.model.record import Record, content_key
from projmem.store.locations import short_hash
from projmem.workspace.workspace import Workspace

_JUST_NOW_SECONDS = 1800


def _warn_of_unmatched_triggers(workspace: Workspace, memory_id: str, triggers: list[str]) -> None:
    prefix = LIVE + (short_hash(workspace.session) if workspace.session else "")
    with learning_tables(workspace, create=False) as tables:
        outputs = tables.latest_progress(prefix, since=time.time() - _JUST_NOW_SECONDS).get("outputs")
    if outputs:
        from projmem.search.by_error import Output

        if not any(Output(output).strength(trigger) for output in outputs for trigger in triggers):
            seen = outputs[-1].partition("\n")[0]
            workspace.warn(
                f'No trigger of {memory_id} matches the error just seen, "{seen}", so that error will not '
                f"recall it. If it should, add its words: projmem update {memory_id} --trigger TEXT"
            )


def _warn_of_ignored_patterns(workspace: Workspace, memory_id: str, patterns: list[str]) -> None:
    from projmem.model.command_patterns import MOST_CHARACTERS, MOST_PATTERNS, counted_patterns

    if ignored := len(patterns) - len(counted_patterns(patterns)):
        workspace.warn(
            f"{ignored:,} of the commands of {memory_id} will never match: a memory's first {MOST_PATTERNS} "
            f"count, up to {MOST_CHARACTERS:,} characters in all. Use `*`, or split the memory."
        )


def after_saving(workspace: Workspace, record: Record, *, has_new_triggers: bool) -> None:
    if record.get("commands"):
        _warn_of_ignored_patterns(workspace, record["id"], record["commands"])
    if has_new_triggers and record.get("triggers"):
        _warn_of_unmatched_triggers(workspace, record["id"], record["triggers"])
    if record.get("guard"):
        with learning_tables(workspace) as tables:
            tables.add_own_guard(content_key(record))


def was_saved_here(workspace: Workspace, record: Record) -> bool:
    """For a memory with a guard: whether this user wrote it, as it now stands."""
    with learning_tables(workspace, create=False) as tables:
        return tables.is_own_guard(content_key(record))

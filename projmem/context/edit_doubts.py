"""Telling an agent that its edit has put a memory in doubt.

A file with anchors is noted just before it is edited. It is compared at the first later event that can carry
text, so this also works with a client that reports nothing after an edit.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from projmem.conversations.event import AgentEvent
from projmem.conversations.state import conversation_notes
from projmem.model.text import one_line
from projmem.search.filters import Filters, where_for
from projmem.workspace.entry import Entry
from projmem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from projmem.anchors.anchor import Anchor
    from projmem.anchors.files import WorkFiles
    from projmem.anchors.freshness import AnchorState, Checker

DOUBT_TITLE = (
    "Your edit put these memories in doubt. Settle each as part of this change. "
    "If it is now wrong, correct it with `projmem update ID --content TEXT` and confirm it, "
    "or retire it with `projmem forget ID`. To confirm that it holds: `projmem verify --confirm ID`."
)
_LARGEST_FILE = 512 * 1024
_MOST_MEMORIES = 100
_MOST_TOLD = 5
_WIDTH = 240


class _Before(NamedTuple):
    path: str
    text: str


def _anchored_in(workspace: Workspace, path: str) -> list[Entry]:
    where = where_for(Filters(files=[path]))
    cite_it = (entry for store in workspace.stores() for entry in store.entries(where))
    return [entry for entry in cite_it if any(each["path"] == path for each in entry.memory.anchors)]


def _text(files: WorkFiles, path: str) -> str:
    from projmem.anchors.anchor import source_text

    return source_text(files.read(path) or b"")


def _is_cause(checker: Checker, entry: Entry, anchor: Anchor, state: AnchorState, before: _Before) -> bool:
    """Whether the cited code cast no high doubt before the edit, and the edit touched the lesson."""
    from projmem.anchors.doubt import judge
    from projmem.anchors.locate import locate
    from projmem.anchors.past import Code
    from projmem.anchors.terms import text_of

    found = locate(anchor, before.path, before.text.encode(errors="replace"))
    if found is None or found.same or state.state == "missing":
        return found is not None
    record, old = entry.memory.to_dict(), Code(before.text, found.lines).text
    new = Code(_text(checker.files, before.path), state.lines).text
    name = state.symbol or state.path
    return (
        judge(text_of(record), before.path, name, old, new).doubt == "high"
        and checker.doubts.judgement(record, anchor, state, old).doubt != "high"
    )


def _keep_originals(checker: Checker, entries: list[Entry], before: _Before) -> None:
    """The edit may have overwritten the only copy of code that was cited and never committed."""
    from projmem.anchors.locate import locate
    from projmem.anchors.past import Code

    data = before.text.encode(errors="replace")
    for anchor in (each for entry in entries for each in entry.memory.anchors if each["path"] == before.path):
        found = None if checker.files.holds(anchor, before.path) else locate(anchor, before.path, data)
        if found and found.same:
            checker.doubts.keep_original(anchor, Code(before.text, found.lines).text)


def _caused(checker: Checker, before: _Before) -> Iterator[tuple[str, str]]:
    entries = _anchored_in(checker.files.workspace, before.path)[:_MOST_MEMORIES]
    _keep_originals(checker, entries, before)
    for entry, freshness in zip(entries, checker.check(entries), strict=True):
        for anchor, state in zip(entry.memory.anchors, freshness.anchors, strict=False):
            is_doubted = state.doubt == "high" and state.path == before.path
            if is_doubted and _is_cause(checker, entry, anchor, state, before):
                advice = " Give it a new anchor with `--replace --anchor`." * (state.state == "missing")
                yield entry.id, f"{state.reason}.{advice} It says: {one_line(entry.description, _WIDTH)}"
                break


def _noted(workspace: Workspace, agent: str) -> dict[str, _Before]:
    with conversation_notes(workspace, agent) as notes:
        return {note: _Before(*json.loads(note)) for note in notes.values("before_edit")}


def _about_to_change(workspace: Workspace, files: WorkFiles, paths: list[str]) -> list[_Before]:
    from projmem.anchors.ignored import IgnoredFiles

    ignored = IgnoredFiles(workspace, use_cache=True)
    watched = [path for path in paths if _anchored_in(workspace, path) and path not in ignored]
    return [_Before(path, text) for path in watched if 0 < len(text := _text(files, path)) <= _LARGEST_FILE]


def doubts_from_edits(workspace: Workspace, event: AgentEvent, edited: list[str]) -> dict[str, str]:
    """A line for each memory that earlier edits put in high doubt, by id. It also notes a coming edit."""
    noted = _noted(workspace, event.agent)
    if not (noted or edited):
        return {}
    from projmem.anchors.freshness import Checker

    checker = Checker(workspace)
    made = {note: each for note, each in noted.items() if _text(checker.files, each.path) != each.text}
    # An edit that failed or was refused must not be blamed for what someone else changes later.
    failed = [note for note, each in noted.items() if note not in made and _is_over(event, each, edited)]
    done = [*failed, *made] if event.takes_context else failed
    waiting = {each.path for note, each in noted.items() if note not in done}
    coming = [path for path in edited if path not in waiting] if event.outcome == "pending" else []
    new = [json.dumps(each) for each in _about_to_change(workspace, checker.files, coming)]
    if done or new:
        with conversation_notes(workspace, event.agent) as notes:
            notes.remove("before_edit", done)
            notes.add("before_edit", new)
    found = [pair for each in made.values() for pair in _caused(checker, each)] if event.takes_context else []
    return dict(found[:_MOST_TOLD])


def _is_over(event: AgentEvent, before: _Before, edited: list[str]) -> bool:
    """Edits and reads may run in parallel, so one of those says nothing about an edit of another file."""
    if event.edited or event.read:
        return event.outcome != "pending" and before.path in edited
    return True


def forget_edits_not_made(workspace: Workspace, agent: str) -> None:
    """At the end of a turn, after which any change to such a file is somebody else's."""
    from projmem.anchors.files import WorkFiles

    files, noted = WorkFiles(workspace), _noted(workspace, agent)
    if same := [note for note, each in noted.items() if _text(files, each.path) == each.text]:
        with conversation_notes(workspace, agent) as notes:
            notes.remove("before_edit", same)

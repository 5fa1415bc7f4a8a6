"""Which memories an agent is shown at each event. None is shown twice in a conversation."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from projmem.context.block import Block, Context, Section
from projmem.context.layers import (
    DEFAULT_BUDGET,
    TOPIC_TOKENS,
    ContextQuery,
    add_identity,
    most_important,
    wake_section,
)
from projmem.conversations.event import AgentEvent
from projmem.conversations.state import conversation_notes, delete_old_conversations
from projmem.index.conversation_notes import ConversationNotes
from projmem.index.where import with_ids
from projmem.model.errors import InvalidInputError
from projmem.model.fence import without_context
from projmem.model.paths import tidy_path
from projmem.model.record import cited_paths
from projmem.model.text import clip
from projmem.search.filters import Filters, where_for
from projmem.store.locations import STORE_FOLDER
from projmem.workspace.entry import Entry
from projmem.workspace.workspace import Workspace

_MOST_FILES = 50
_MOST_LOADED = 100


def _project_files(workspace: Workspace, paths: Sequence[str]) -> list[str]:
    files = []
    for path in paths[:_MOST_FILES]:
        with suppress(InvalidInputError):  # outside the repository
            files.append(workspace.locations.cited(path))
    return [file for file in files if file.isprintable() and not file.startswith(STORE_FOLDER)]


def _about_files(workspace: Workspace, files: list[str]) -> Section:
    """Memories that name the file come before those about its folder."""
    entries, unloaded = most_important(
        workspace, ContextQuery("", "", "", Filters(files=files)), _MOST_LOADED
    )
    entries.sort(key=lambda entry: set(map(tidy_path, cited_paths(entry.memory.to_dict()))).isdisjoint(files))
    title = f"About {clip(', '.join(files), 200)}:"
    return Section("file", title, entries, TOPIC_TOKENS, tokens_each=250, most=5, unloaded=unloaded)


def _for_error(workspace: Workspace, event: AgentEvent) -> Section:
    from projmem.context.triggers import triggered_by

    entries = triggered_by(workspace, without_context(event.error), event.command)
    return Section("error", "This error has been seen before:", entries, 900, tokens_each=600, most=3)


def _for_prompt(workspace: Workspace, prompt: str) -> list[Entry]:
    from projmem.context.prompt import clear_matches
    from projmem.conversations.captured_prompts import capture_prompt

    prompt = without_context(prompt).strip()
    capture_prompt(workspace, prompt)
    return clear_matches(workspace, prompt) if prompt else []


def _deferred(workspace: Workspace, ids: list[str]) -> list[Entry]:
    where = with_ids(ids) & where_for(Filters())
    found = [entry for store in workspace.stores() for entry in store.entries(where)] if ids else []
    return sorted(found, key=lambda entry: ids.index(entry.id))


def _add_start_context(workspace: Workspace, block: Block, shown: Sequence[str]) -> None:
    """A resumed conversation gets only the memories that have entered the top since it started."""
    section = wake_section(workspace)
    if shown:
        trial = Block(workspace, DEFAULT_BUDGET)
        trial.add(section)
        top = trial.finish().ids
        section = replace(section, entries=[e for e in section.entries if e.id in top], unloaded=())
    block.add(section)


def _compose(
    workspace: Workspace, notes: ConversationNotes, sections: list[Section], matches: list[Entry]
) -> Context:
    shown = notes.values("shown")
    block = Block(workspace, DEFAULT_BUDGET, shown)
    is_starting = bool(notes.take("start_pending"))
    if is_starting and not shown:
        add_identity(workspace, block)
    matches = matches or _deferred(workspace, notes.values("deferred"))
    notes.take("deferred")
    for section in (*sections, Section("prompt", "Related to the request:", matches, 600)):
        block.add(section)
    if is_starting:
        _add_start_context(workspace, block, shown)
    context = block.finish()
    if not context.layers:
        return Context()
    notes.add("shown", context.ids or [""])  # the blank marks that the identity was given
    return context


def respond(workspace: Workspace, event: AgentEvent) -> Context:
    read, edited = _project_files(workspace, event.read), _project_files(workspace, event.edited)
    # Everything slow happens before the conversation is locked.
    workspace.store("project").refresh()
    matches = _for_prompt(workspace, event.prompt) if event.kind == "prompt" else []
    sections = []
    if event.takes_context and event.error:
        sections.append(_for_error(workspace, event))
    if event.takes_context and (files := list(dict.fromkeys(edited + read))):
        sections.append(_about_files(workspace, files))
    if event.kind == "start":
        from projmem.conversations.captured_prompts import delete_expired_prompts

        delete_expired_prompts(workspace)
    with conversation_notes(workspace, event.agent) as notes:
        notes.add("read", read)
        notes.add("edited", edited)
        if event.kind == "emptied":
            notes.take("shown")
        if event.kind in ("start", "emptied"):
            delete_old_conversations(notes)
            notes.add("start_pending", [""])
        if event.kind == "prompt":
            notes.take("deferred")
        if event.takes_context:
            return _compose(workspace, notes, sections, matches)
        notes.add("deferred", [entry.id for entry in matches])
    return Context()

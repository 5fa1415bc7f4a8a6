"""What an agent is told at each point in a conversation, and never twice."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from projmem.context.block import Block, Context, Section
from projmem.context.conversation import Conversation, conversation
from projmem.context.event import AgentEvent
from projmem.context.layers import (
    DEFAULT_BUDGET,
    TOPIC_TOKENS,
    Request,
    add_identity,
    wake_section,
    weightiest,
)
from projmem.model.errors import InvalidInputError
from projmem.model.fence import without_context
from projmem.model.paths import tidy_path
from projmem.model.record import cited_paths
from projmem.model.text import clip
from projmem.search.filters import Filters, one_of, where_for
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
    entries, unloaded = weightiest(workspace, Request("", "", "", Filters(files=files)), _MOST_LOADED)
    entries.sort(key=lambda entry: set(map(tidy_path, cited_paths(entry.memory.to_dict()))).isdisjoint(files))
    title = f"About {clip(', '.join(files), 200)}:"
    return Section("file", title, entries, TOPIC_TOKENS, tokens_each=250, most=5, unloaded=unloaded)


def _for_error(workspace: Workspace, event: AgentEvent) -> Section:
    from projmem.context.triggers import triggered_by

    entries = triggered_by(workspace, without_context(event.error), event.command)
    return Section("error", "This error has been seen before:", entries, 900, tokens_each=600, most=3)


def _for_prompt(workspace: Workspace, prompt: str) -> list[Entry]:
    from projmem.context.capture import capture_prompt
    from projmem.context.prompt import clear_matches

    prompt = without_context(prompt).strip()
    capture_prompt(workspace, prompt)
    return clear_matches(workspace, prompt) if prompt else []


def _held(workspace: Workspace, ids: list[str]) -> list[Entry]:
    where = one_of("e.id", ids) & where_for(Filters())
    found = [entry for shelf in workspace.shelves() for entry in shelf.entries(*where)] if ids else []
    return sorted(found, key=lambda entry: ids.index(entry.id))


def _wake(workspace: Workspace, block: Block, told: Sequence[str]) -> None:
    """A conversation that was woken before gets only what has since risen to the top."""
    section = wake_section(workspace)
    if told:
        trial = Block(workspace, DEFAULT_BUDGET)
        trial.add(section)
        top = trial.finish().ids
        section = replace(section, entries=[e for e in section.entries if e.id in top], unloaded=())
    block.add(section)


def _tell(
    workspace: Workspace, notes: Conversation, sections: list[Section], matches: list[Entry]
) -> Context:
    told = notes.values("told")
    block = Block(workspace, DEFAULT_BUDGET, told)
    is_waking = bool(notes.take("asleep"))
    if is_waking and not told:
        add_identity(workspace, block)
    matches = matches or _held(workspace, notes.values("held"))
    notes.take("held")
    for section in (*sections, Section("prompt", "Related to the request:", matches, 600)):
        block.add(section)
    if is_waking:
        _wake(workspace, block, told)
    context = block.finish()
    if not context.layers:
        return Context()
    notes.note("told", context.ids or [""])  # the blank marks that the identity was given
    return context


def respond(workspace: Workspace, event: AgentEvent) -> Context:
    read, edited = _project_files(workspace, event.read), _project_files(workspace, event.edited)
    # Everything slow happens before the conversation is locked.
    workspace.shelf("project").refresh()
    matches = _for_prompt(workspace, event.prompt) if event.kind == "prompt" else []
    sections = []
    if event.takes_context and event.error:
        sections.append(_for_error(workspace, event))
    if event.takes_context and (files := list(dict.fromkeys(edited + read))):
        sections.append(_about_files(workspace, files))
    if event.kind == "start":
        from projmem.context.capture import delete_expired_prompts

        delete_expired_prompts(workspace)
    with conversation(workspace, event.agent) as notes:
        notes.note("read", read)
        notes.note("edited", edited)
        if event.kind == "emptied":
            notes.take("told")
        if event.kind in ("start", "emptied"):
            notes.forget_old_ones()
            notes.note("asleep", [""])
        if event.kind == "prompt":
            notes.take("held")
        if event.takes_context:
            return _tell(workspace, notes, sections, matches)
        notes.note("held", [entry.id for entry in matches])
    return Context()

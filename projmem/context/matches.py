"""What an event calls for, before anything is known of what the conversation has been shown."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from projmem.context.block import Section
from projmem.context.layers import TOPIC_TOKENS
from projmem.conversations.event import AgentEvent, folders_of
from projmem.index.conversation_notes import Kind
from projmem.model.fence import without_context
from projmem.model.paths import tidy_path
from projmem.model.record import cited_paths
from projmem.model.text import clip
from projmem.search.filters import Filters
from projmem.store.locations import STORE_FOLDER
from projmem.workspace.collection import Collection
from projmem.workspace.entry import Entry
from projmem.workspace.workspace import Workspace

_MOST_FILES = 50
_MOST_LOADED = 100


class Match(NamedTuple):
    """Memories for one cause. If it `reminds`, one that was shown for another cause gets a line again."""

    section: Section
    kind: Kind
    reminds: bool = True
    drafts: Mapping[str, str] = {}


def project_files(workspace: Workspace, paths: Sequence[str]) -> list[str]:
    """The paths as they count from the root, without those outside the repository and its superprojects."""
    nesting = workspace.project.nesting
    inside = (path for path in map(nesting.absolute, paths[:_MOST_FILES]) if path.is_relative_to(nesting.top))
    files = (Path(os.path.relpath(path, workspace.root)) for path in inside)
    return [file.as_posix() for file in files if str(file).isprintable() and STORE_FOLDER not in file.parts]


def _names_one_of(workspace: Workspace, entry: Entry, files: list[str]) -> bool:
    root = workspace.home_of(entry)[0].root
    cited = {os.path.normpath(root / tidy_path(path)) for path in cited_paths(entry.memory.to_dict())}
    return any(os.path.normpath(workspace.root / file) in cited for file in files)


def for_files(workspace: Workspace, files: list[str], *, is_edit: bool) -> Match:
    """Memories that name the file come before those about its folder."""
    from projmem.search.by_importance import by_importance

    stores = workspace.in_view(files=files)
    entries, unloaded = by_importance(workspace, stores, Filters(files=files), _MOST_LOADED)
    entries.sort(key=lambda entry: not _names_one_of(workspace, entry, files))
    title = f"About {clip(', '.join(files), 200)}:"
    section = Section("file", title, entries, TOPIC_TOKENS, tokens_each=250, most=5, unloaded=unloaded)
    return Match(section, "shown_for_file", reminds=is_edit)


def _stores_for(workspace: Workspace, event: AgentEvent) -> list[Collection]:
    """A command that runs in a nested store's folder meets that store too."""
    from projmem.sources.subscriptions.reading import merged

    return [*workspace.in_view(files=folders_of(event)), *merged(workspace, quiet=True)]


def for_error(workspace: Workspace, event: AgentEvent) -> Match:
    from projmem.search.by_error import triggered_by

    entries = triggered_by(
        workspace, without_context(event.error), event.command, _stores_for(workspace, event)
    )
    section = Section("error", "This error has been seen before:", entries, 900, tokens_each=600, most=3)
    return Match(section, "shown_for_error")


def for_command(workspace: Workspace, event: AgentEvent) -> Match:
    from projmem.learning.serving import warnings_for
    from projmem.search.by_command import about_command

    entries = about_command(workspace, event.command, _stores_for(workspace, event))
    section = Section("command", "About this command:", entries, TOPIC_TOKENS, tokens_each=250, most=3)
    return Match(section, "shown_for_command", drafts=warnings_for(workspace, event))


def for_prompt(workspace: Workspace, prompt: str) -> list[Entry]:
    from projmem.context.prompt import MOST, clear_matches
    from projmem.conversations.captured_prompts import capture_prompt
    from projmem.search.by_error import triggered_by
    from projmem.sources.subscriptions.reading import merged

    prompt = without_context(prompt).strip()
    capture_prompt(workspace, prompt)
    if not prompt:
        return []
    subscribed = merged(workspace, quiet=True)
    pasted_errors = triggered_by(workspace, prompt, stores=subscribed) if subscribed else []
    return [*clear_matches(workspace, prompt), *pasted_errors][:MOST]

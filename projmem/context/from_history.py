"""The part of an agent's context that comes from the git history."""

from collections.abc import Sequence

from projmem.context.block import Section
from projmem.workspace.workspace import Workspace


def history_sections(workspace: Workspace, *, prompt: str = "", edited: Sequence[str] = ()) -> list[Section]:
    """At most two commits that bear on the prompt or the files, whose paths start at the project's root."""
    if not prompt.strip() and not edited:
        return []
    from projmem.commit_lessons.choosing import lessons_for

    entries = lessons_for(workspace, prompt, edited)
    return [Section("history", "From the git history:", entries, 450)] if entries else []

"""What a conversation or a subagent is given when it starts."""

from collections.abc import Collection

from projmem.context.block import Block
from projmem.context.layers import wake_section
from projmem.context.wording import reminder
from projmem.index.where import has_facet
from projmem.learning.serving import most_failing
from projmem.learning.usage import importance_shifts
from projmem.model.text import clip
from projmem.search.by_importance import by_importance
from projmem.search.filters import Filters
from projmem.workspace.workspace import Workspace

_MOST_COMMANDS = 5


def _named(patterns: list[str]) -> str:
    from projmem.model.command_patterns import is_exception

    return clip("`, `".join([each for each in patterns if not is_exception(each)] or patterns), 120)


def _commands_to_avoid(workspace: Workspace, listed: Collection[str]) -> dict[str, str]:
    """Most clients show a hook's text only with a command's result, which is too late to prevent it."""
    stores, has_commands = workspace.in_view(), has_facet("has", ["commands"])
    most = _MOST_COMMANDS + len(listed)
    entries, _ = by_importance(workspace, stores, Filters(), most, has_commands, importance_shifts(workspace))
    lines = {
        entry.id: f"`{_named(entry.memory.commands)}`: {reminder(entry)}"
        for entry in [entry for entry in entries if entry.id not in listed][:_MOST_COMMANDS]
    }
    return lines | most_failing(workspace)


def add_start_context(workspace: Workspace, block: Block, shown: Collection[str]) -> None:
    """A resumed conversation gets only the memories that have entered the top since it started."""
    section = wake_section(workspace)
    top = block.empty_copy().add(section)
    if shown:
        section = section._replace(
            entries=[entry for entry in section.entries if entry.id in top], unloaded=()
        )
    block.add(section)
    commands = {key: line for key, line in _commands_to_avoid(workspace, top).items() if key not in shown}
    block.add_lines("commands", "Commands that have gone wrong here:", commands)

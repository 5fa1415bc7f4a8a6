"""A point in a conversation at which projmem may speak."""

from dataclasses import dataclass
from typing import Literal

from projmem.conversations.tool_calls import ToolCall
from projmem.conversations.transcript import Item, Prompt, ToolResult


@dataclass(frozen=True)
class AgentEvent:
    """`start` is a new or resumed conversation. `emptied` is a context that is compacted or cleared."""

    kind: Literal["start", "emptied", "prompt", "tool"]
    prompt: str = ""
    read: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()
    command: str = ""
    error: str = ""
    agent: str = ""
    # False if the client shows the agent no text with this event. The text then comes with the next one.
    takes_context: bool = True


def _error(result: ToolResult) -> str:
    """Where the client does not say, any command that does more than print may have failed."""
    may_have_failed = result.failed is None and result.call.is_shell and not result.call.only_prints
    return result.output if result.failed or may_have_failed else ""


def event_for(item: Item, agent: str = "", *, takes_context: bool = True) -> AgentEvent | None:
    if isinstance(item, Prompt):
        return AgentEvent("prompt", item.text, agent=agent, takes_context=takes_context)
    if not isinstance(item, ToolCall | ToolResult):
        return None
    call = item if isinstance(item, ToolCall) else item.call
    return AgentEvent(
        "tool",
        read=call.read(),
        edited=call.edited(),
        command=call.command,
        error=_error(item) if isinstance(item, ToolResult) else "",
        agent=agent,
        takes_context=takes_context,
    )

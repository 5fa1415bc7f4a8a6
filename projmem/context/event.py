"""A point in a conversation, in terms that no client owns."""

from dataclasses import dataclass
from typing import Literal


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
    # Where the client takes no context with this event, what it calls for waits for the next that does.
    takes_context: bool = True

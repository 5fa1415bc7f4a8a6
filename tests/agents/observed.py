"""What the observer makes of some commands, with no store behind it."""

import json

from projmem.conversations.event import event_for
from projmem.conversations.tool_calls import ToolCall
from projmem.conversations.transcript import ToolResult
from projmem.learning.observer import Observer
from projmem.learning.sighting import Sighting


def sightings(*steps):
    """A step is a command that worked, or a failed one with its output. Each goes to a new observer."""
    state, found = {}, []
    for step in steps:
        command, output = (step, "") if isinstance(step, str) else step
        observer = Observer(json.loads(json.dumps(state)), "/app", lambda *_: [])
        result = ToolResult(ToolCall("Bash", {"command": command}, "/app"), output, bool(output))
        found += [each for each in observer.observe(event_for(result)) if isinstance(each, Sighting)]
        state = observer.state
    return found


def corrections(*steps):
    return [(each.pattern, each.worked) for each in sightings(*steps) if each.worked]

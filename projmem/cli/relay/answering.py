"""Running a caller's command in the server, with the code that would run it in the caller's process."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

from projmem.agent_hooks.main import reply_to
from projmem.api.project_memory import ProjectMemory
from projmem.api.warm import Declined, warmed
from projmem.cli.main import main as run_command
from projmem.cli.relay import sockets
from projmem.cli.relay.client import command_of
from projmem.cli.relay.likeness import Likeness
from projmem.cli.relay.listener import listening
from projmem.cli.relay.standing_in import standing_in
from projmem.cli.table import ALIASES
from projmem.index.rehearsal import rehearsing
from projmem.mcp.service import Service
from projmem.model.errors import ProjmemError
from projmem.store.locations import find_root, starting_folder


def _run(service: Service, call: dict[str, Any]) -> dict[str, Any]:
    arguments, kept = call["arguments"], service.memory()

    def warm(memory: ProjectMemory) -> ProjectMemory:
        return warmed(memory, kept, call["environment"])

    with standing_in(call) as printed:
        if arguments[0] != "hook":
            return {"status": run_command(arguments, warm), "printed": printed, "changes": []}
        # The hook's process saves what was shown and learned. So nothing is saved of an answer that is lost.
        with rehearsing() as rehearsal:
            if reply := reply_to(arguments[1:], warm):
                printed.append((1, reply))
        return {"status": 0, "printed": printed, "changes": rehearsal.changes()}


def _answer(service: Service, likeness: Likeness, call: Any) -> dict[str, Any] | None:
    command = command_of(call["arguments"])
    if command and likeness.holds_for(call, writes=ALIASES.get(command, command) == "add"):
        with suppress(Declined):
            return _run(service, call)
    return None


@contextmanager
def answering_commands(service: Service) -> Iterator[None]:
    """While this is open, hooks, searches and `add` in the service's project are answered by it."""
    with ExitStack() as stack:
        if sockets.is_enabled() and not (likeness := Likeness()).depends_on_folder:
            try:
                start = starting_folder(service.root)
                answer = partial(_answer, service, likeness)
                stack.enter_context(listening(find_root(start) or start, service.turn, answer))
            except (OSError, ProjmemError) as error:
                print(f"projmem: hooks and searches will run without this server. {error}", file=sys.stderr)
        yield
